locals {
  log_expiry_days = try(coalesce(var.storage.log_expiry_days, var.settings.compact.log_expiry_days), null)
  # It is compact that expires the log, so it then runs even if it is off.
  compacts = var.schedules.compact != "off" || local.log_expiry_days != null

  expiry_alerts = local.log_expiry_days == null ? {} : {
    log_expiry_late = {
      title    = "Log expiry late"
      meaning  = "Log files are still there over two days after they were due to expire, or compact has not run for a day."
      query    = "absent(sum(increase(${local.series.expiries}{${local.on_run},outcome=\"on_time\"}[24h])) > 0) or sum(increase(${local.series.expiries}{${local.on_run},outcome=\"late\"}[2h])) > 0"
      duration = local.after_a_day
    }
  }
}

resource "google_cloud_scheduler_job" "compact" {
  count = local.compacts ? 1 : 0

  project          = var.project_id
  region           = var.region
  name             = "${var.name}-compact"
  schedule         = var.schedules.compact == "off" ? "15 * * * *" : var.schedules.compact
  time_zone        = var.schedules.time_zone
  attempt_deadline = google_cloud_scheduler_job.merge["merge"].attempt_deadline
  # As the merge is now, and not as initial_status says, or adding it would leave a replication half paused.
  paused = google_cloud_scheduler_job.merge["merge"].paused

  # 503 means that there is more to do.
  retry_config {
    retry_count          = 1
    min_backoff_duration = "300s"
  }

  http_target {
    http_method = "POST"
    uri         = "${local.urls["merge"]}/?only=compact"

    oidc_token {
      service_account_email = google_service_account.account["invoker"].email
      audience              = local.urls["merge"]
    }
  }

  lifecycle {
    ignore_changes = [paused]
  }
}
