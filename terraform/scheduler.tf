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

  upkeep_jobs = merge(
    # It loads the last files of a burst, which refresh leaves, and every file of a bucket that sends no events.
    { log-load = { only = "logs", schedule = var.schedules.logs, pauses = true } },
    # It is compact that expires the log, so it then runs even if it is off.
    var.schedules.compact == "off" && local.log_expiry_days == null ? {} : {
      compaction = { only = "compact", schedule = replace(var.schedules.compact, "off", "15 * * * *"), pauses = true }
    },
    # Each goes on with unfinished erasures, on an instance of its own. A lower limit leaves the merge an instance.
    {
      for n in range(max(1, min(var.parallel_erasures, local.functions["merge"].max_instances - 1))) :
      "erase-${n + 1}" => { only = "erase", schedule = "*/15 * * * *", pauses = false }
    },
  )

  # A job that is added later starts as the merge is by then, or it would leave the replication half paused.
  paused_now = google_cloud_scheduler_job.merge["merge"].paused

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

resource "google_cloud_scheduler_job" "upkeep" {
  for_each = local.upkeep_jobs

  project          = var.project_id
  region           = var.region
  name             = "${var.name}-${each.key}"
  schedule         = each.value.schedule
  time_zone        = var.schedules.time_zone
  attempt_deadline = google_cloud_scheduler_job.merge["merge"].attempt_deadline
  paused           = each.value.pauses && local.paused_now

  # 503 means that there is more to do.
  retry_config {
    retry_count          = 1
    min_backoff_duration = "300s"
  }

  http_target {
    http_method = "POST"
    uri         = "${local.urls["merge"]}/?only=${each.value.only}"

    oidc_token {
      service_account_email = google_service_account.account["invoker"].email
      audience              = local.urls["merge"]
    }
  }

  lifecycle {
    ignore_changes = [paused]
  }
}

resource "google_cloud_scheduler_job" "drain" {
  for_each = toset(local.drain_jobs)

  project   = var.project_id
  region    = var.region
  name      = "${var.name}-${each.key}"
  schedule  = coalesce(var.schedules.drain, local.push ? "0 * * * *" : "*/15 * * * *")
  time_zone = var.schedules.time_zone
  paused    = local.paused_now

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
