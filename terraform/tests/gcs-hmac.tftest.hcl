mock_provider "google" {
  source = "./tests/mocks"
}

variables {
  project_id       = "acme-data"
  iam_wait_seconds = 0
  # Nothing opens it, so any file will do.
  bundle = "versions.tf"
}

run "bigquery_by_hmac" {
  variables {
    storage = { type = "gcs_hmac", bucket = "acme-lake", access_key_id_secret = "key-id", secret_access_key_secret = "key-secret" }
  }

  assert {
    condition = (
      length(google_storage_bucket.lake) == 0 &&
      output.warehouse_service_account == "bqcx-1234@gcp-sa-bigquery-condel.iam.gserviceaccount.com"
    )
    error_message = "The bucket is its owner's, who is told whom to let read it."
  }
}
