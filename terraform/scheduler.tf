locals {
  # A call that meets a running statement answers 503, so a job is tried for an hour longer than one may run.
  # 14400 is the code's default.
  merge_retry_seconds = coalesce(var.settings.merge.statement_timeout_seconds, 14400) + 3600
  # Databricks cancels a statement that nobody has asked after for 15 minutes. Elsewhere, fewer tries bill less.
  merge_backoff_seconds = local.warehouse == "databricks" ? 300 : 900

  merge_jobs = merge(
    { merge = { query = "", schedule = var.schedules.merge } },
    local.has_events ? { events = { query = "?only=events", schedule = var.schedules.events } } : {},
  )

  drain_jobs = [for n in range(1, var.parallel_drains + 1) : n == 1 ? "drain" : "drain-${n}"]
}

resource "google_cloud_scheduler_job" "merge" {
  for_each = local.merge_jobs

  project          = var.project_id
  region           = var.region
  name             = "${var.name}-${each.key}"
  schedule         = each.value.schedule
  time_zone        = var.schedules.time_zone
  paused           = local.paused
  attempt_deadline = "${local.functions["merge"].timeout}s"

  retry_config {
    retry_count          = 5
    max_retry_duration   = "${local.merge_retry_seconds}s"
    min_backoff_duration = "300s"
    max_backoff_duration = "${local.merge_backoff_seconds}s"
    max_doublings        = 2
  }

  http_target {
    http_method = "POST"
    uri         = "${local.urls["merge"]}/${each.value.query}"

    oidc_token {
      service_account_email = google_service_account.account["invoker"].email
      # By default it would be the whole URI, and Cloud Run refuses one with a query.
      audience = local.urls["merge"]
    }
  }

  lifecycle {
    # activate and pause own it.
    ignore_changes = [paused]
  }

  depends_on = [google_cloud_run_service_iam_member.invoker]
}

# It loads the last files of a burst, which refresh leaves, and every file of a bucket that sends no events.
resource "google_cloud_scheduler_job" "logs" {
  project          = var.project_id
  region           = var.region
  name             = "${var.name}-logs"
  schedule         = var.schedules.logs
  time_zone        = var.schedules.time_zone
  attempt_deadline = google_cloud_scheduler_job.merge["merge"].attempt_deadline
  # As the merge is now, and not as initial_status says, or an upgrade would leave a replication half paused.
  paused = google_cloud_scheduler_job.merge["merge"].paused

  retry_config {
    retry_count          = 1
    min_backoff_duration = "300s"
  }

  http_target {
    http_method = "POST"
    uri         = "${local.urls["merge"]}/?only=logs"

    oidc_token {
      service_account_email = google_service_account.account["invoker"].email
      audience              = local.urls["merge"]
    }
  }

  lifecycle {
    ignore_changes = [paused]
  }
}

# Without it an upgrade would make the job while deleting one of the same name, and could fail.
moved {
  from = google_cloud_scheduler_job.merge["logs"]
  to   = google_cloud_scheduler_job.logs
}

resource "google_cloud_scheduler_job" "drain" {
  for_each = toset(local.drain_jobs)

  project   = var.project_id
  region    = var.region
  name      = "${var.name}-${each.key}"
  schedule  = coalesce(var.schedules.drain, local.push ? "0 * * * *" : "*/15 * * * *")
  time_zone = var.schedules.time_zone
  paused    = local.paused

  retry_config {
    retry_count = 3
  }

  pubsub_target {
    topic_name = local.topics["drain"]
    data       = base64encode("drain")
  }

  lifecycle {
    ignore_changes = [paused]
  }

  depends_on = [google_cloud_run_service_iam_member.invoker, google_pubsub_subscription_iam_member.grant]
}
