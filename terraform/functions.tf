locals {
  function_defaults = {
    # Pub/Sub keeps about 3,000 pushes in flight. Over more instances, none would reach a full batch of 500.
    ingest = { memory = "1Gi", timeout = 600, concurrency = 1000, max_instances = 5, caller = "push" }
    # It stops pulling after 480 s, and 540 s is the most for an event-driven function.
    drain = { memory = local.push ? "1Gi" : "2Gi", timeout = 540, concurrency = 1, max_instances = var.parallel_drains, caller = "invoker" }
    # It remembers in memory when each table is due, and answers every other event at once.
    refresh = { memory = "1Gi", timeout = 540, concurrency = 1000, max_instances = 1, caller = "invoker" }
    # It starts no new slice after 840 s, and one that the time-out cuts off is done again. Each of its jobs can have an instance.
    merge   = { memory = "2Gi", timeout = 1800, concurrency = 1, max_instances = 4 + var.parallel_erasures, caller = "invoker" }
    collect = { memory = "1Gi", timeout = 60, concurrency = 80, max_instances = 10, caller = "anyone" }
    # It stops pulling after 50 s. The rest is for a throttled hub, and ends before the messages' ack deadline.
    forward = { memory = "1Gi", timeout = 540, concurrency = 1, max_instances = 1, caller = "invoker" }
  }

  deployed = { ingest = local.push, drain = true, refresh = local.own_bucket, merge = true, collect = local.has_events, forward = local.forwards }

  functions = {
    for name, defaults in local.function_defaults : name => merge(
      { cpu = 1, min_instances = 0 },
      defaults,
      { for key, value in try(var.functions[name], {}) : key => value if value != null },
    ) if local.deployed[name]
  }

  # The least and the most MiB that Cloud Run allows, by CPUs.
  memory_ranges = { 1 = [128, 4096], 2 = [128, 8192], 4 = [2048, 16384], 6 = [4096, 24576], 8 = [4096, 32768] }
  unit_bytes    = { "" = 1, k = 1e3, M = 1e6, G = 1e9, Ki = 1024, Mi = pow(1024, 2), Gi = pow(1024, 3) }
  memory_mib = {
    for name, function in local.functions :
    name => try(regex("^[0-9.]+", function.memory) * local.unit_bytes[replace(function.memory, "/^[0-9.]+/", "")] / pow(1024, 2), 0)
  }
  missized = [
    for name, function in local.functions : name
    if local.memory_mib[name] < local.memory_ranges[function.cpu][0] || local.memory_mib[name] > local.memory_ranges[function.cpu][1]
  ]

  services = {
    for name, function in merge(google_cloudfunctions2_function.first, google_cloudfunctions2_function.function) :
    name => function.service_config[0]
  }
  urls = { for name, service in local.services : name => service.uri }
}

resource "google_cloudfunctions2_function" "function" {
  for_each = { for name, function in local.functions : name => function if name != "merge" }

  project  = var.project_id
  location = var.region
  name     = "${var.name}-${each.key}"
  labels   = local.labels

  build_config {
    runtime           = "nodejs24"
    entry_point       = each.key
    service_account   = google_service_account.account["build"].name
    docker_repository = google_artifact_registry_repository.images.id

    source {
      storage_source {
        bucket = google_storage_bucket_object.bundle.bucket
        object = google_storage_bucket_object.bundle.name
      }
    }
  }

  service_config {
    service_account_email            = google_service_account.account[each.key].email
    ingress_settings                 = each.value.caller == "anyone" ? "ALLOW_ALL" : "ALLOW_INTERNAL_ONLY"
    available_cpu                    = each.value.cpu
    available_memory                 = each.value.memory
    timeout_seconds                  = each.value.timeout
    max_instance_request_concurrency = each.value.concurrency
    min_instance_count               = each.value.min_instances
    max_instance_count               = each.value.max_instances

    environment_variables = {
      MARTSYNC_CONFIG = local.function_config
      # When on, the framework takes over stdout and rewrites each entry.
      LOG_EXECUTION_ID = "false"
    }

    dynamic "secret_environment_variables" {
      for_each = try(local.secrets_of[each.key], {})
      content {
        key        = secret_environment_variables.key
        project_id = data.google_project.this.number
        secret     = secret_environment_variables.value
        version    = lookup(local.secret_versions, secret_environment_variables.key, "latest")
      }
    }
  }

  dynamic "event_trigger" {
    for_each = each.key == "refresh" ? google_storage_bucket.lake[*].name : []
    content {
      event_type            = "google.cloud.storage.object.v1.finalized"
      trigger_region        = lower(local.location)
      service_account_email = google_service_account.account["invoker"].email
      retry_policy          = "RETRY_POLICY_RETRY"

      event_filters {
        attribute = "bucket"
        value     = event_trigger.value
      }
    }
  }

  dynamic "event_trigger" {
    for_each = each.key == "drain" ? [local.topics["drain"]] : []
    content {
      event_type            = "google.cloud.pubsub.topic.v1.messagePublished"
      trigger_region        = var.region
      service_account_email = google_service_account.account["invoker"].email
      pubsub_topic          = event_trigger.value
      # The next tick is the retry, and an old one must not start a drain after a pause.
      retry_policy = "RETRY_POLICY_DO_NOT_RETRY"
    }
  }

  depends_on = [google_cloudfunctions2_function.first]
}

# Callers are checked by the Cloud Run service under the function.
resource "google_cloud_run_service_iam_member" "invoker" {
  for_each = { for name, function in local.functions : name => function.caller if function.caller != "anyone" }

  project  = var.project_id
  location = var.region
  service  = basename(local.services[each.key].service)
  member   = local.members[each.value]
  role     = "roles/run.invoker"
}

resource "google_cloud_run_service_iam_member" "public" {
  count = local.has_events && var.collect_access == "all_users" ? 1 : 0

  project  = var.project_id
  location = var.region
  service  = basename(local.services["collect"].service)
  member   = "allUsers"
  role     = "roles/run.invoker"

  # Until its subscription exists, a call would be answered 200 and lost.
  depends_on = [google_pubsub_subscription.feed, google_pubsub_topic_iam_member.grant]
}
