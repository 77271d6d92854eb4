# Each goes on with the parts of unfinished erasures, on an instance of its own. They don't pause with the replication.
resource "google_cloud_scheduler_job" "erase" {
  # A lower limit on the function leaves the merge an instance.
  count = max(1, min(var.parallel_erasures, local.functions["merge"].max_instances - 1))

  project          = var.project_id
  region           = var.region
  name             = "${var.name}-erase-${count.index + 1}"
  schedule         = "*/15 * * * *"
  time_zone        = var.schedules.time_zone
  attempt_deadline = google_cloud_scheduler_job.merge["merge"].attempt_deadline

  http_target {
    http_method = "POST"
    uri         = "${local.urls["merge"]}/?only=erase"

    oidc_token {
      service_account_email = google_service_account.account["invoker"].email
      audience              = local.urls["merge"]
    }
  }
}
