mock_provider "google" {
  source = "./tests/mocks"
}

variables {
  project_id       = "acme-data"
  iam_wait_seconds = 0
  # Nothing opens it, so any file will do.
  bundle = "versions.tf"
}

run "in_a_strict_organisation" {
  variables {
    analysts       = ["group:analysts@example.com"]
    collect_access = "no_invoker_check"
    events = {
      schemas     = ["later"]
      hash_secret = "pepper"
      sources     = [{ id = "web", name = "Web", write_keys = ["key"], table_prefix = "site", correct_clock_skew = true, redact = { hash = ["traits.email"], ip = "drop" } }]
      rules = [
        { id = "big", only = jsonencode({ where = [{ path = "properties.total", op = "gt", value = 100 }, { path = "event", op = "in", value = ["1", 2] }] }) },
        { source = "web", except = jsonencode({ types = ["page"] }), require_consent = ["analytics"], retention_days = 90 },
      ]
    }
    alerts = { emails = ["oncall@example.com"], silence_hours = 24 }
    budget = { billing_account = "012345-6789AB-CDEF01", monthly_amount = 200 }
    kms_keys = {
      bucket   = "projects/keys/locations/europe-west1/keyRings/data/cryptoKeys/bucket"
      topics   = "projects/keys/locations/europe-west1/keyRings/data/cryptoKeys/topics"
      datasets = "projects/keys/locations/europe-west1/keyRings/data/cryptoKeys/datasets"
      earlier  = ["projects/keys/locations/europe-west1/keyRings/data/cryptoKeys/old"]
    }
  }

  assert {
    condition = (
      basename(google_storage_bucket.lake[0].encryption[0].default_kms_key_name) == "bucket" &&
      alltrue([for topic in concat(google_pubsub_topic.operations, values(google_pubsub_topic.internal)) : basename(topic.kms_key_name) == "topics"]) &&
      alltrue([for data in google_bigquery_dataset.dataset : basename(data.default_encryption_configuration[0].kms_key_name) == "datasets"])
    )
    error_message = "The bucket, every topic and every dataset has its key."
  }

  assert {
    condition = (
      google_bigquery_dataset_access.views[0].dataset_id == "martsync_internal" &&
      google_bigquery_dataset_access.views[0].dataset[0].dataset[0].dataset_id == "martsync" &&
      google_project_iam_custom_role.analyst[0].permissions == toset(["bigquery.jobs.create"])
    )
    error_message = "Analysts run queries, and reach the internal dataset only through the public one's views."
  }

  assert {
    condition = (
      length(google_bigquery_dataset_access.views) == 1 &&
      one(values(google_project_iam_member.analyst_tables)).condition[0].expression == join(" ", [
        "resource.name == \"projects/acme-data/datasets/martsync\" ||",
        "(resource.name.startsWith(\"projects/acme-data/datasets/martsync/tables/\") &&",
        "!resource.name.endsWith(\"_log\"))",
      ])
    )
    error_message = "Analysts reach the log tables only through the views."
  }

  assert {
    condition = (
      length(google_cloud_run_service_iam_member.public) == 0 &&
      output.collect_command == "gcloud run services update martsync-collect --project acme-data --region europe-west1 --no-invoker-iam-check"
    )
    error_message = "collect is opened without allUsers."
  }

  assert {
    condition = (
      google_billing_budget.project[0].amount[0].specified_amount[0].units == "200" &&
      one(google_billing_budget.project[0].budget_filter[0].projects) == "projects/1234" &&
      one(google_billing_budget.project[0].all_updates_rule[0].monitoring_notification_channels) == google_monitoring_notification_channel.email["oncall@example.com"].name
    )
    error_message = "The project's budget mails the alerts' addresses."
  }
}

run "collect_without_a_source" {
  command = plan

  variables {
    events = { enabled = true }
  }

  assert {
    condition = (
      split(" || ", google_storage_bucket_iam_member.collect[0].condition[0].expression) == formatlist(
        "resource.name == \"projects/_/buckets/acme-data-martsync/objects/replication=martsync/control/%s\"", ["streams.json", "streams.copy.json"]
      ) &&
      local.config.events.live_changes
    )
    error_message = "collect may read the stored sources and their copy, and nothing else."
  }

  assert {
    condition     = !contains(keys(local.config.events), "rules") && contains(keys(google_bigquery_dataset.dataset), "signalsmith_events")
    error_message = "Without rules the default rule applies, which can be changed while running, and its dataset stays."
  }
}

run "the_region_stays" {
  command = plan

  variables {
    region   = "europe-west4"
    location = "europe-west1"
  }

  expect_failures = [google_storage_bucket.source]
}

run "the_location_stays" {
  command = plan

  variables {
    location = "EU"
  }

  expect_failures = [google_storage_bucket.lake, google_bigquery_dataset.dataset]
}
