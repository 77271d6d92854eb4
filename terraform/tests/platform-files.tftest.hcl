mock_provider "google" {
  source = "./tests/mocks"
}

variables {
  project_id       = "acme-data"
  iam_wait_seconds = 0
  # Nothing opens it, so any file will do.
  bundle = "versions.tf"
}

run "platform_files" {
  variables {
    platform_writes_files = true
    replication           = { path = "mics/replication=9/" }
    storage               = { bucket = "acme-lake", log_expiry_days = 400 }
    operators             = ["principalSet://iam.googleapis.com/locations/global/workforcePools/staff/group/data"]
  }

  assert {
    condition = (
      google_bigquery_dataset_iam_member.grant["martsync ${one(var.operators)}"].member == "iamMember:${one(var.operators)}" &&
      google_bigquery_dataset_iam_member.grant["martsync merge"].member == google_service_account.account["merge"].member &&
      google_project_iam_member.operator[one(var.operators)].member == one(var.operators)
    )
    error_message = "A federated operator has the prefix that datasets need, there alone."
  }

  assert {
    condition = (
      google_storage_hmac_key.platform[0].service_account_email == "martsync-platform@acme-data.iam.gserviceaccount.com" &&
      google_secret_manager_secret_version.platform_key[0].secret_data == google_storage_hmac_key.platform[0].secret
    )
    error_message = "The key's secret goes to Secret Manager."
  }

  assert {
    condition = (
      output.platform_files.bucket == "acme-lake" &&
      output.platform_files.path == "mics/replication=9" &&
      output.platform_files.access_id == google_storage_hmac_key.platform[0].access_id
    )
    error_message = "The output says where to write."
  }

  assert {
    condition = (
      startswith(google_storage_bucket_iam_member.platform_objects[0].condition[0].expression, "resource.name.startsWith(\"projects/_/buckets/acme-lake/objects/mics/replication=9/\")") &&
      strcontains(google_storage_bucket_iam_member.platform_objects[0].condition[0].expression, "&& !resource.name.startsWith(\"projects/_/buckets/acme-lake/objects/mics/replication=9/control/\")")
    )
    error_message = "The platform writes in the replication's folder, but not its leases or erasure list."
  }

  assert {
    condition = (
      length(google_storage_bucket.lake[0].lifecycle_rule) == 0 &&
      google_cloud_scheduler_job.upkeep["compaction"].schedule == "15 * * * *" &&
      contains(keys(google_monitoring_alert_policy.alert), "log_expiry_late")
    )
    error_message = "Expiry is compact's work, with an alert, and no lifecycle rule."
  }
}
