locals {
  silence_window = "[${var.alerts.silence_hours}h]"
  # An alert can see 25 hours of a log-based metric, window and duration together. This leaves a margin.
  after_a_day = "2700s"

  # Each title is a section of docs/guides/runbook.md.
  alerts = {
    backlog_age = {
      title    = "Backlog age"
      meaning  = "A message has waited over ${var.alerts.backlog_age_minutes} minutes. Pub/Sub drops it after 31 days."
      query    = "${local.backlog_age} > ${var.alerts.backlog_age_minutes * 60}"
      duration = "600s"
    }
    dead_letter_ratio = {
      title    = "Dead-letter ratio"
      meaning  = "Over ${var.alerts.dead_letter_ratio * 100}% of the last hour's messages became dead letters."
      query    = "sum(increase(${local.series.dead_letters}_sum{${local.on_run}}[1h])) / sum(increase(${local.series.received}_sum{${local.on_run}}[1h])) > ${var.alerts.dead_letter_ratio}"
      duration = "600s"
    }
    merged_with_erased = {
      title    = "Merged with an erased person"
      meaning  = "An erased person may live on under another user point, which the dead letter merged_with_erased names."
      query    = "sum(increase(${local.series.dead_letters}_sum{${local.on_run},code=\"merged_with_erased\"}[1h])) > 0"
      duration = "0s"
    }
    # Tracking calls are left out, or they would hide the platform's silence.
    silence = {
      title   = "Silence"
      meaning = "Nothing has arrived from the platform for ${var.alerts.silence_hours} hours."
      query = "absent(${join(" or ", [
        "sum(increase(pubsub_googleapis_com:subscription_ack_message_count{monitored_resource=\"pubsub_subscription\",subscription_id=\"${var.name}-operations\"}${local.silence_window})) > 0",
        "sum(increase(${local.series.refreshes}{${local.on_run},table!=\"tracking_event\"}${local.silence_window})) > 0",
      ])})"
      duration = var.alerts.silence_hours < 24 ? "3600s" : local.after_a_day
    }
    # The loads judge each feed by its own habits, and log a silent one every hour.
    silent_feed = {
      title    = "Silent feed"
      meaning  = "A document type or a source of tracking calls has stopped: $${metric.label.feed}."
      query    = "sum by (feed) (increase(${local.series.silent_feeds}{${local.on_run}}[3h])) > 0"
      duration = "0s"
    }
    quarantined_files = {
      title    = "Quarantined files"
      meaning  = "A broken file was moved to ${local.root}quarantine/ in ${local.bucket}. Its records are not in the tables."
      query    = "sum(increase(${local.series.quarantined}{${local.on_run}}[1h])) > 0"
      duration = "0s"
    }
    stopped_run = {
      title    = "Stopped run"
      meaning  = "A scheduled merge, load or compaction failed in a way that a retry can't mend."
      query    = "sum(increase(${local.series.stopped_runs}{${local.on_run}}[1h])) > 0"
      duration = "0s"
    }
    no_successful_merge = {
      title    = "No successful merge"
      meaning  = "No merge has completed for over a day, so the state tables are out of date."
      query    = "absent(sum(increase(${local.series.merges}{${local.on_run},outcome=\"complete\"}[24h])) > 0)"
      duration = local.after_a_day
    }
  }
}

resource "google_monitoring_notification_channel" "email" {
  for_each = var.alerts.emails

  project      = var.project_id
  display_name = "martsync ${var.name}: ${each.key}"
  type         = "email"
  labels       = { email_address = each.key }

  depends_on = [terraform_data.api_wait]
}

resource "google_monitoring_alert_policy" "alert" {
  for_each = { for key, alert in merge(local.alerts, local.forward_alerts, local.expiry_alerts) : key => alert if key != "silence" || var.alerts.silence_hours > 0 }

  project               = var.project_id
  display_name          = "martsync ${var.name}: ${each.value.title}"
  combiner              = "OR"
  user_labels           = local.labels
  notification_channels = concat(var.alerts.channels, [for channel in google_monitoring_notification_channel.email : channel.name])

  conditions {
    display_name = each.value.title

    condition_prometheus_query_language {
      query               = each.value.query
      duration            = each.value.duration
      evaluation_interval = "300s"
      # A new log-based metric is unknown to Monitoring for some minutes.
      disable_metric_validation = true
    }
  }

  documentation {
    mime_type = "text/markdown"
    content   = "${each.value.meaning}\n\nRun `martsync status`, and see \"${each.value.title}\" in martsync's docs/guides/runbook.md."
  }

  depends_on = [google_cloudfunctions2_function.function]
}
