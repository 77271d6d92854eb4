mock_provider "google" {
  source = "./tests/mocks"
}

variables {
  project_id       = "acme-data"
  iam_wait_seconds = 0
  # Nothing opens it, so any file will do.
  bundle = "versions.tf"
}

run "active_with_events" {
  variables {
    initial_status = "ACTIVE"
    schedules      = { compact = "off" }
    storage        = { log_expiry_days = 400 }
    operators      = ["group:data@example.com"]
    replication    = { schema = file("../examples/operation.avsc") }
    topic          = { schema_encoding = "BINARY", retention_days = 7 }
    events = {
      workspace_id = "acme"
      proxy_hops   = 1

      user_id_compartment = 1201

      sources = [
        { id = "web", name = "Web", write_keys = ["key-1"], allowed_origins = ["https://example.com"], allowed_types = ["track"] },
        { id = "app", name = "App", write_keys = ["key-2"], max_events_per_second = 50 },
      ]
      rules = [{}, { source = "web", schema = "web_events", table = "hits", partition_column = "received_at", max_tables = 5 }]
    }
  }

  assert {
    condition = alltrue([
      for subscription in google_pubsub_subscription.feed :
      subscription.push_config[0].push_endpoint == "https://ingest.example" &&
      subscription.push_config[0].oidc_token[0].audience == "https://ingest.example" &&
      subscription.push_config[0].oidc_token[0].service_account_email == "martsync-push@acme-data.iam.gserviceaccount.com"
    ])
    error_message = "Each subscription pushes to ingest, with a token."
  }

  assert {
    condition     = !anytrue(concat(values(google_cloud_scheduler_job.merge)[*].paused, values(google_cloud_scheduler_job.drain)[*].paused))
    error_message = "The jobs run."
  }

  assert {
    condition = (
      google_pubsub_subscription.feed["events"].topic == "projects/acme-data/topics/martsync-events" &&
      google_pubsub_subscription.feed["events"].dead_letter_policy[0].dead_letter_topic == google_pubsub_subscription.dead_letters.topic
    )
    error_message = "Events have their own topic, and the same dead letters."
  }

  assert {
    condition     = keys(google_bigquery_dataset.dataset) == ["martsync", "martsync_internal", "signalsmith_events", "web_events"]
    error_message = "Each rule's schema is a dataset."
  }

  assert {
    condition = (
      google_cloud_scheduler_job.merge["events"].http_target[0].uri == "https://merge.example/?only=events" &&
      google_cloud_scheduler_job.merge["events"].http_target[0].oidc_token[0].audience == "https://merge.example" &&
      google_cloud_scheduler_job.merge["events"].schedule == "12,27,42,57 * * * *"
    )
    error_message = "Events are loaded every 15 minutes, with the bare URL as audience."
  }

  assert {
    condition = (
      google_pubsub_topic.operations[0].message_retention_duration == "604800s" &&
      google_pubsub_topic.operations[0].schema_settings[0].encoding == "BINARY" &&
      google_pubsub_topic.operations[0].schema_settings[0].schema == google_pubsub_schema.operations[0].id
    )
    error_message = "The topic has the schema, and keeps messages for a week."
  }

  assert {
    condition     = output.collect_url == "https://collect.example"
    error_message = "SDKs are told where collect is."
  }
}

run "a_later_apply_does_not_pause" {
  command = plan

  variables {
    schedules = { compact = "45 */2 * * *" }
  }

  assert {
    condition = (
      length(google_pubsub_subscription.feed["operations"].push_config) == 1 &&
      !anytrue(concat(values(google_cloud_scheduler_job.merge)[*].paused, values(google_cloud_scheduler_job.drain)[*].paused))
    )
    error_message = "An apply undid an activation."
  }

  assert {
    condition     = !google_cloud_scheduler_job.upkeep["log-load"].paused && endswith(google_cloud_scheduler_job.upkeep["log-load"].http_target[0].uri, "/?only=logs")
    error_message = "A scheduled load picks up what refresh leaves."
  }

  assert {
    condition     = google_cloud_scheduler_job.upkeep["compaction"].paused == false && endswith(google_cloud_scheduler_job.upkeep["compaction"].http_target[0].uri, "/?only=compact")
    error_message = "Compaction that is added to an active replication runs at once."
  }

  assert {
    condition     = google_cloud_scheduler_job.upkeep["compaction"].schedule == "45 */2 * * *"
    error_message = "Compaction keeps the schedule that it is given."
  }
}

run "pull_is_refused_while_pushing" {
  command = plan

  variables {
    delivery = "pull"
  }

  expect_failures = [google_pubsub_subscription.feed]
}
