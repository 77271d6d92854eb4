# Forwarding to an event hub. The function, its account and its alert are made with the others.
locals {
  forwards   = var.forward != null
  forwarders = local.forwards ? ["forward"] : []
  federated  = local.forwards && try(var.forward.connection_string_secret, null) == null

  forward_subscription = "projects/${var.project_id}/subscriptions/${var.name}-forward"
  forward_secret       = local.forwards && !local.federated ? { MARTSYNC_EVENT_HUBS_CONNECTION_STRING = var.forward.connection_string_secret } : {}

  forward_sections = merge(
    local.forwards ? { forward = { subscription = local.forward_subscription, event_hub = var.forward.event_hub } } : {},
    local.federated ? { azure = { namespace = var.forward.namespace, tenant_id = var.forward.tenant_id, client_id = var.forward.client_id } } : {},
  )

  forward_alerts = local.forwards ? {
    forwarding_backlog = {
      title    = "Forwarding backlog"
      meaning  = "A message has waited over ${var.alerts.backlog_age_minutes} minutes for the hub ${var.forward.event_hub}. Pub/Sub drops it after 31 days."
      query    = "max(max_over_time(pubsub_googleapis_com:subscription_oldest_unacked_message_age{monitored_resource=\"pubsub_subscription\",subscription_id=\"${var.name}-forward\"}[10m])) > ${var.alerts.backlog_age_minutes * 60}"
      duration = "600s"
    }
  } : {}
}

# It has no dead-letter policy: an outage in Azure would use up the attempts, and those messages would never reach the hub.
resource "google_pubsub_subscription" "forward" {
  count = length(local.forwarders)

  project = var.project_id
  name    = basename(local.forward_subscription)
  topic   = local.topic
  labels  = local.labels

  ack_deadline_seconds       = 600
  message_retention_duration = local.retention

  expiration_policy {
    ttl = ""
  }

  depends_on = [terraform_data.api_wait]
}

resource "google_pubsub_subscription_iam_member" "forward" {
  for_each = local.forwards ? merge({ forward = "subscriber" }, { for who in local.operators : who => "viewer" }) : {}

  project      = var.project_id
  subscription = google_pubsub_subscription.forward[0].id
  member       = local.members[each.key]
  role         = "roles/pubsub.${each.value}"
}

# The one object that it may overwrite, which tells status how its last run went.
resource "google_storage_bucket_iam_member" "forward" {
  count = local.forwards && local.own_bucket ? 1 : 0

  bucket = google_storage_bucket.lake[0].name
  member = local.members["forward"]
  role   = "roles/storage.objectUser"

  condition {
    title      = "martsync ${var.name}: the last forwarding run"
    expression = "resource.name == \"projects/_/buckets/${local.bucket}/objects/${local.root}control/forward.json\""
  }
}

# Scheduler starts no run while one is going, and the next tick is the retry.
resource "google_cloud_scheduler_job" "forward" {
  count = length(local.forwarders)

  project          = var.project_id
  region           = var.region
  name             = "${var.name}-forward"
  schedule         = var.forward.schedule
  time_zone        = var.schedules.time_zone
  attempt_deadline = "${local.functions["forward"].timeout}s"
  paused           = local.paused_now

  http_target {
    http_method = "POST"
    uri         = "${local.urls["forward"]}/"

    oidc_token {
      service_account_email = google_service_account.account["invoker"].email
      audience              = local.urls["forward"]
    }
  }

  lifecycle {
    ignore_changes = [paused]
  }

  depends_on = [
    google_cloud_run_service_iam_member.invoker,
    google_pubsub_subscription_iam_member.forward,
    google_storage_bucket_iam_member.forward,
  ]
}
