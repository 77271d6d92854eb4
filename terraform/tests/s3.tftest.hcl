mock_provider "google" {
  source = "./tests/mocks"
}

variables {
  project_id       = "acme-data"
  iam_wait_seconds = 0
  # Nothing opens it, so any file will do.
  bundle = "versions.tf"
}

run "snowflake_on_s3" {
  variables {
    storage   = { type = "s3", bucket = "acme-lake", region = "eu-west-3", access_key_id_secret = "key-id", secret_access_key_secret = "key-secret" }
    schedules = { logs = "*/30 * * * *", events = "*/10 * * * *", drain = "0 */2 * * *" }
    events    = { sources = [{ id = "web", name = "Web", write_keys = ["key-1"] }] }
    snowflake = {
      account             = "acme-prod"
      user                = "MARTSYNC"
      role                = "MARTSYNC"
      warehouse           = "LOADING"
      database            = "MICS"
      storage_integration = "MARTSYNC"
      private_key_secret  = "snowflake-key"
    }
  }

  assert {
    condition = (
      length(google_storage_bucket.lake) == 0 &&
      keys(local.urls) == ["collect", "drain", "ingest", "merge"] &&
      output.bucket_url == "s3://acme-lake/replication=martsync/"
    )
    error_message = "There is no bucket to make, and no event for refresh."
  }

  assert {
    condition = (
      google_cloud_scheduler_job.upkeep["log-load"].http_target[0].uri == "https://merge.example/?only=logs" &&
      google_cloud_scheduler_job.upkeep["log-load"].schedule == "*/30 * * * *" &&
      google_cloud_scheduler_job.merge["events"].schedule == "*/10 * * * *" &&
      google_cloud_scheduler_job.drain["drain"].schedule == "0 */2 * * *"
    )
    error_message = "Log tables are loaded on a schedule."
  }

  assert {
    condition = (
      [for secret in google_cloudfunctions2_function.function["ingest"].service_config[0].secret_environment_variables : "${secret.key}=${secret.secret}"] == ["MARTSYNC_STORAGE_ACCESS_KEY_ID=key-id", "MARTSYNC_STORAGE_SECRET_ACCESS_KEY=key-secret"] &&
      length(google_cloudfunctions2_function.first["merge"].service_config[0].secret_environment_variables) == 3 &&
      [for secret in google_cloudfunctions2_function.function["collect"].service_config[0].secret_environment_variables : "${secret.key}=${secret.secret}"] == []
    )
    error_message = "Those that use the bucket get its key, and the public function does not."
  }
}
