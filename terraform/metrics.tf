locals {
  log_filter = join(" AND ", [
    "resource.type=\"cloud_run_revision\"",
    "resource.labels.location=\"${var.region}\"",
    "resource.labels.service_name=(${join(" OR ", [for name in keys(local.function_defaults) : "\"${var.name}-${name}\""])})",
  ])

  # Without a value, a metric counts entries. With one it is a distribution, the only kind that can add a field up.
  metrics = {
    received      = { event = "batch_committed", value = "received", label = null, unit = "1" }
    written       = { event = "file_written", value = "messages", label = "table", unit = "1" }
    dead_letters  = { event = "dead_letters", value = "count", label = "code", unit = "1" }
    refreshes     = { event = "log_refreshed", value = null, label = "table", unit = "1" }
    quarantined   = { event = "file_quarantined", value = null, label = null, unit = "1" }
    merges        = { event = "merge_finished", value = null, label = "outcome", unit = "1" }
    stopped_runs  = { event = "run_stopped", value = null, label = null, unit = "1" }
    expiries      = { event = "log_expired", value = null, label = "outcome", unit = "1" }
    silent_feeds  = { event = "feed_silent", value = null, label = "feed", unit = "1" }
    merge_seconds = { event = "merge_finished", value = "seconds", label = null, unit = "s" }
    bytes_billed  = { event = "table_merged", value = "bytes_billed", label = "table", unit = "By" }
  }

  # Their names in PromQL.
  series  = { for key, metric in google_logging_metric.metric : key => "logging_googleapis_com:user_${metric.name}" }
  on_run  = "monitored_resource=\"cloud_run_revision\""
  on_subs = "monitored_resource=\"pubsub_subscription\",subscription_id=~\"${join("|", [for id in local.subscriptions : basename(id)])}\""

  backlog_age = "max by (subscription_id) (max_over_time(pubsub_googleapis_com:subscription_oldest_unacked_message_age{${local.on_subs}}[10m]))"
}

resource "google_logging_metric" "metric" {
  for_each = local.metrics

  project = var.project_id
  name    = "${local.snake_name}_${each.key}"
  filter = join(" AND ", concat(
    [local.log_filter, "jsonPayload.event=\"${each.value.event}\""],
    [for field in compact([each.value.value]) : "jsonPayload.${field}>=0"],
  ))

  value_extractor  = each.value.value == null ? null : "EXTRACT(jsonPayload.${each.value.value})"
  label_extractors = { for label in compact([each.value.label]) : label => "EXTRACT(jsonPayload.${label})" }

  metric_descriptor {
    metric_kind = "DELTA"
    value_type  = each.value.value == null ? "INT64" : "DISTRIBUTION"
    unit        = each.value.unit

    dynamic "labels" {
      for_each = compact([each.value.label])
      content {
        key        = labels.value
        value_type = "STRING"
      }
    }
  }

  # Few buckets, since each is billed and only sums and counts are read.
  dynamic "bucket_options" {
    for_each = compact([each.value.value])
    content {
      exponential_buckets {
        num_finite_buckets = 8
        growth_factor      = each.value.unit == "By" ? 40 : 4
        scale              = 1
      }
    }
  }

  depends_on = [terraform_data.api_wait]
}

# Cloud Run logs each request, and under push each message is one: that would cost as much as the requests do.
resource "google_logging_project_exclusion" "requests" {
  project     = var.project_id
  name        = "${var.name}-successful-requests"
  description = "Requests that martsync ${var.name} answered without an error"
  filter      = "${local.log_filter} AND log_id(\"run.googleapis.com/requests\") AND httpRequest.status<400"

  depends_on = [terraform_data.api_wait]
}
