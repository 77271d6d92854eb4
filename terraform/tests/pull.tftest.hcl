mock_provider "google" {
  source = "./tests/mocks"
}

variables {
  project_id       = "acme-data"
  iam_wait_seconds = 0
  # Nothing opens it, so any file will do.
  bundle = "versions.tf"
}

run "pull_from_an_existing_topic" {
  variables {
    name                   = "crm-eu"
    region                 = "europe-west4"
    location               = "EU"
    delivery               = "pull"
    initial_status         = "ACTIVE"
    parallel_drains        = 2
    delete_data_on_destroy = true
    labels                 = { team = "data" }
    topic                  = { existing = "projects/elsewhere/topics/mics", existing_schema = "projects/elsewhere/schemas/mics" }
    bigquery               = { dataset = "crm", metadata_cache = false, max_bytes_billed = 1000000000000 }
    functions              = { drain = { cpu = 2, memory = "4Gi" }, merge = { min_instances = 1, max_instances = 2 } }
    schedules              = { time_zone = "Europe/Paris", merge = "30 5 * * *", compact = "off" }
    replication = {
      id                    = "77"
      documents             = ["UserSegment", "USER_PROFILE"]
      technical_id_prefixes = { ctv = { registry_type = "TV_ADVERTISING_ID", has_registry_id = true } }
    }
    settings = {
      ingest  = { max_messages = 200, max_wait_seconds = 5 }
      drain   = { idle_seconds = 20, first_message_seconds = 60 }
      refresh = { min_interval_seconds = 120 }
      merge   = { keep_expired = true, slice_bytes = 1000000, statement_timeout_seconds = 7200, retention_days = { UserActivity = 400 } }
      compact = { log_expiry_days = 90 }
    }
    alerts = {
      emails              = ["oncall@example.com"]
      channels            = ["projects/acme-data/notificationChannels/1"]
      backlog_age_minutes = 120
      dead_letter_ratio   = 0.05
      silence_hours       = 0
    }
  }

  assert {
    condition = (
      keys(local.urls) == ["drain", "merge", "refresh"] &&
      length(google_pubsub_subscription.feed["operations"].push_config) == 0
    )
    error_message = "Nothing is pushed."
  }

  assert {
    condition = (
      google_pubsub_subscription.feed["operations"].topic == "projects/elsewhere/topics/mics" &&
      length(google_pubsub_topic.operations) == 0 &&
      output.platform_queue == null &&
      google_pubsub_schema_iam_member.reader["drain"].project == "elsewhere"
    )
    error_message = "The existing topic and its schema are used."
  }

  assert {
    condition = (
      [for job in google_cloud_scheduler_job.drain : "${job.name} ${job.schedule}"] == ["crm-eu-drain */15 * * * *", "crm-eu-drain-2 */15 * * * *"] &&
      google_cloudfunctions2_function.function["drain"].service_config[0].max_instance_count == 2
    )
    error_message = "Two drains start every 15 minutes."
  }

  assert {
    condition = (
      google_cloudfunctions2_function.function["drain"].service_config[0].available_cpu == "2" &&
      google_cloudfunctions2_function.function["drain"].service_config[0].available_memory == "4Gi" &&
      google_cloudfunctions2_function.first["merge"].service_config[0].available_memory == "2Gi" &&
      google_cloudfunctions2_function.first["merge"].service_config[0].min_instance_count == 1 &&
      google_cloudfunctions2_function.first["merge"].service_config[0].max_instance_count == 2
    )
    error_message = "A size that is given replaces that default alone."
  }

  assert {
    condition = (
      google_cloud_scheduler_job.merge["merge"].schedule == "30 5 * * *" &&
      google_cloud_scheduler_job.upkeep["compaction"].schedule == "15 * * * *" &&
      endswith(google_cloud_scheduler_job.upkeep["erase-1"].http_target[0].uri, "/?only=erase") &&
      !google_cloud_scheduler_job.upkeep["erase-1"].paused &&
      !contains(keys(google_cloud_scheduler_job.upkeep), "erase-2") &&
      google_cloud_scheduler_job.merge["merge"].time_zone == "Europe/Paris"
    )
    error_message = "The merge keeps the given schedule."
  }

  assert {
    condition = (
      google_storage_bucket.lake[0].location == "EU" &&
      google_bigquery_dataset.dataset["crm_internal"].location == "EU" &&
      google_bigquery_connection.lake[0].location == "EU" &&
      google_cloudfunctions2_function.function["refresh"].event_trigger[0].trigger_region == "eu" &&
      google_cloudfunctions2_function.function["refresh"].location == "europe-west4"
    )
    error_message = "Data and its trigger are in the location, and functions in the region."
  }

  assert {
    condition = (
      google_storage_bucket.lake[0].deletion_policy == "DELETE" &&
      google_storage_bucket.lake[0].force_destroy &&
      google_bigquery_dataset.dataset["crm"].delete_contents_on_destroy
    )
    error_message = "A destroy may delete the data."
  }

  assert {
    condition     = google_storage_bucket.lake[0].labels == tomap({ team = "data", martsync = "crm-eu" })
    error_message = "Labels are added to our own."
  }

  assert {
    condition = (
      keys(google_monitoring_alert_policy.alert) == ["backlog_age", "dead_letter_ratio", "log_expiry_late", "merged_with_erased", "no_successful_merge", "quarantined_files", "silent_feed", "stopped_run"] &&
      alltrue([for alert in google_monitoring_alert_policy.alert : length(alert.notification_channels) == 2]) &&
      endswith(google_monitoring_alert_policy.alert["backlog_age"].conditions[0].condition_prometheus_query_language[0].query, "> 7200") &&
      endswith(google_monitoring_alert_policy.alert["dead_letter_ratio"].conditions[0].condition_prometheus_query_language[0].query, "> 0.05")
    )
    error_message = "Alerts take their thresholds and channels."
  }
}
