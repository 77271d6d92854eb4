# What Google would compute, for the project acme-data and the default name and region.

mock_data "google_project" {
  defaults = { number = "1234" }
}

mock_data "google_storage_project_service_account" {
  defaults = { member = "serviceAccount:service-1234@gs-project-accounts.iam.gserviceaccount.com" }
}

mock_resource "google_bigquery_connection" {
  defaults = { cloud_resource = { service_account_id = "bqcx-1234@gcp-sa-bigquery-condel.iam.gserviceaccount.com" } }
}

mock_data "google_bigquery_default_service_account" {
  defaults = { member = "serviceAccount:bq-1234@bigquery-encryption.iam.gserviceaccount.com" }
}

override_resource {
  target = google_project_iam_custom_role.analyst
  values = { name = "projects/acme-data/roles/martsync_analyst" }
}

override_resource {
  target = google_project_iam_custom_role.tables
  values = { name = "projects/acme-data/roles/martsync_tables" }
}

override_resource {
  target = google_project_iam_custom_role.job_reader
  values = { name = "projects/acme-data/roles/martsync_job_reader" }
}

mock_resource "google_pubsub_schema" {
  defaults = { id = "projects/acme-data/schemas/martsync-operations" }
}

mock_resource "google_project_iam_custom_role" {
  defaults = { name = "projects/acme-data/roles/martsync_operator" }
}

override_resource {
  target = google_pubsub_topic.operations
  values = { id = "projects/acme-data/topics/martsync-operations" }
}

override_resource {
  target = google_pubsub_subscription.dead_letters
  values = { id = "projects/acme-data/subscriptions/martsync-dead-letters" }
}

override_resource {
  target = google_pubsub_subscription.feed["operations"]
  values = { id = "projects/acme-data/subscriptions/martsync-operations" }
}

override_resource {
  target = google_pubsub_subscription.feed["events"]
  values = { id = "projects/acme-data/subscriptions/martsync-events" }
}

override_resource {
  target = google_pubsub_topic.internal["dead-letters"]
  values = { id = "projects/acme-data/topics/martsync-dead-letters" }
}

override_resource {
  target = google_pubsub_topic.internal["drain"]
  values = { id = "projects/acme-data/topics/martsync-drain" }
}

override_resource {
  target = google_pubsub_topic.internal["events"]
  values = { id = "projects/acme-data/topics/martsync-events" }
}

override_resource {
  target = google_cloudfunctions2_function.function["ingest"]
  values = { service_config = { uri = "https://ingest.example", service = "services/martsync-ingest" } }
}

override_resource {
  target = google_cloudfunctions2_function.function["drain"]
  values = { service_config = { uri = "https://drain.example", service = "services/martsync-drain" } }
}

override_resource {
  target = google_cloudfunctions2_function.function["refresh"]
  values = { service_config = { uri = "https://refresh.example", service = "services/martsync-refresh" } }
}

override_resource {
  target = google_cloudfunctions2_function.first["merge"]
  values = { service_config = { uri = "https://merge.example", service = "services/martsync-merge" } }
}

override_resource {
  target = google_cloudfunctions2_function.function["collect"]
  values = { service_config = { uri = "https://collect.example", service = "services/martsync-collect" } }
}

override_resource {
  target = google_cloudfunctions2_function.function["forward"]
  values = { service_config = { uri = "https://forward.example", service = "services/martsync-forward" } }
}

override_resource {
  target = google_pubsub_subscription.forward
  values = { id = "projects/acme-data/subscriptions/martsync-forward" }
}
