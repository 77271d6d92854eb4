# A run can show one refusal for each variable, and none for one whose rule reads another that failed.
mock_provider "google" {
  source = "./tests/mocks"
}

variables {
  project_id       = "acme-data"
  iam_wait_seconds = 0
  # Nothing opens it, so any file will do.
  bundle = "versions.tf"
}

run "wrong_names" {
  command = plan

  variables {
    project_id       = "1234"
    name             = "My_Sync"
    region           = "EU"
    location         = "europe"
    initial_status   = "on"
    delivery         = "poll"
    operators        = ["allUsers"]
    iam_wait_seconds = -1
    replication      = { id = "a/b" }
    storage          = { type = "azure", bucket = "b", access_key_id_secret = "key-id", secret_access_key_secret = "key-secret" }
    bigquery         = { dataset = "a-b" }
    functions        = { ingress = {} }
    schedules        = { merge = "daily" }
    alerts           = { silence_hours = 48 }
    settings         = { ingest = { max_messages = 5000 } }
  }

  expect_failures = [
    var.project_id, var.name, var.region, var.location, var.initial_status, var.delivery, var.operators, var.iam_wait_seconds,
    var.replication, var.storage, var.bigquery, var.functions, var.schedules, var.alerts, var.settings,
  ]
}

run "bigquery_on_s3_and_wrong_sizes" {
  command = plan

  variables {
    storage         = { type = "s3", bucket = "b", region = "eu-west-3", access_key_id_secret = "key-id", secret_access_key_secret = "key-secret" }
    replication     = { documents = ["UserSegments"] }
    functions       = { ingest = { cpu = 0.5 } }
    parallel_drains = 2
    alerts          = { dead_letter_ratio = 5 }
    settings        = { ingest = { max_wait_seconds = 540 } }
    events          = { rules = [{ source = "web" }] }
  }

  expect_failures = [
    var.storage, var.replication, var.functions, var.parallel_drains, var.alerts, var.settings, var.events,
  ]
}

run "missing_keys" {
  command = plan

  variables {
    storage     = { type = "gcs_hmac", bucket = "b" }
    replication = { schema = "operation.avsc" }
    functions   = { refresh = { max_instances = 2 } }
    events      = { rules = [{ schema = "a.b" }] }
  }

  expect_failures = [var.storage, var.replication, var.functions, var.events]
}

run "early_expiry" {
  command = plan

  variables {
    storage     = { log_expiry_days = 1 }
    settings    = { compact = { log_expiry_days = 6 } }
    replication = { path = "../up" }
    events      = { rules = [{ partition_column = "id" }] }

    parallel_erasures = 0
  }

  expect_failures = [var.storage, var.settings, var.replication, var.events, var.parallel_erasures]
}

run "region_without_s3" {
  command = plan

  variables {
    storage = { region = "eu-west-3" }
    events  = { sources = [for id in ["web", "app"] : { id = id, name = id, write_keys = ["same"] }] }
    topic   = { existing = "mics" }
  }

  expect_failures = [var.storage, var.events, var.topic]
}

run "key_in_place_of_its_secret" {
  command = plan

  variables {
    snowflake = { account = "a", user = "u", warehouse = "w", database = "d", storage_integration = "i", private_key_secret = "-----BEGIN PRIVATE KEY-----" }
    topic     = { schema_encoding = "BINARY" }
  }

  expect_failures = [var.snowflake, var.topic]
}

run "host_without_https" {
  command = plan

  variables {
    databricks = { host = "acme.gcp.databricks.com", warehouse_id = "w", client_id = "c", catalog = "main", client_secret_secret = "secret" }
    topic      = { existing_schema = "projects/p/schemas/s" }
  }

  expect_failures = [var.databricks, var.topic]
}

run "secret_in_place_of_its_id" {
  command = plan

  variables {
    databricks = { host = "https://acme.gcp.databricks.com", warehouse_id = "w", client_id = "c", catalog = "main", client_secret_secret = "dose+a/secret" }
    topic      = { retention_days = 40 }
  }

  expect_failures = [var.databricks, var.topic]
}

run "two_warehouses" {
  command = plan

  variables {
    snowflake  = { account = "a", user = "u", warehouse = "w", database = "d", storage_integration = "i", private_key_secret = "key" }
    databricks = { host = "https://acme.gcp.databricks.com", warehouse_id = "w", client_id = "c", catalog = "main", client_secret_secret = "secret" }
  }

  expect_failures = [var.databricks]
}

run "what_is_not_ours_to_change" {
  command = plan

  variables {
    platform_writes_files = true
    storage               = { type = "gcs_hmac", bucket = "b", access_key_id_secret = "key-id", secret_access_key_secret = "key-secret" }
    topic                 = { existing = "projects/elsewhere/topics/mics" }
    event_hubs            = { tenant_id = "t", subscription_id = "s", client_id = "c", resource_group = "r", namespace = "n", event_hub = "h" }
  }

  expect_failures = [var.platform_writes_files, var.event_hubs]
}

run "no_archive" {
  command = plan

  variables {
    bundle = "missing.zip"
  }

  expect_failures = [google_storage_bucket_object.bundle]
}

run "configuration_too_large" {
  command = plan

  variables {
    events = { sources = [for n in range(700) : { id = "source-${n}", name = "Source ${n}", write_keys = ["key-${n}"] }] }
  }

  expect_failures = [google_cloudfunctions2_function.first]
}

run "too_little_memory_for_the_cpus" {
  command = plan

  variables {
    functions = { ingest = { cpu = 4 } }
  }

  expect_failures = [google_cloudfunctions2_function.first]
}

run "too_much_memory_for_one_cpu" {
  command = plan

  variables {
    functions = { merge = { memory = "4300M" } }
  }

  expect_failures = [google_cloudfunctions2_function.first]
}

run "wrong_extras" {
  command = plan

  variables {
    analysts       = ["analysts@example.com"]
    budget         = { billing_account = "billingAccounts/1", monthly_amount = 100 }
    collect_access = "public"
    kms_keys       = { topics = "my-key", bucket = "projects/keys/locations/us/keyRings/data/cryptoKeys/bucket" }
    settings       = { drain = { first_message_seconds = 600 } }
    events         = { schemas = ["a.b"] }
  }

  expect_failures = [var.analysts, var.budget, var.collect_access, var.kms_keys, var.settings, var.events]
}

run "extras_that_need_bigquery" {
  command = plan

  variables {
    snowflake = { account = "a", user = "u", warehouse = "w", database = "d", storage_integration = "i", private_key_secret = "key" }
    analysts  = ["group:analysts@example.com"]
    kms_keys  = { datasets = "projects/keys/locations/europe-west1/keyRings/data/cryptoKeys/datasets" }
  }

  expect_failures = [var.analysts, var.kms_keys]
}

run "a_hash_secret_version_that_is_none" {
  command = plan
  variables {
    events = { hash_secret = "pepper", hash_secret_version = 0 }
  }
  expect_failures = [var.events]
}

run "deferred_old_rows" {
  command = plan

  variables {
    settings = { merge = { old_rows = { after_days = 30, every_days = 7 } } }
  }

  expect_failures = [var.settings]
}
