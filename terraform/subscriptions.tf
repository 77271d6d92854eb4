locals {
  feeds     = local.has_events ? ["operations", "events"] : ["operations"]
  retention = "${31 * 24 * 3600}s"

  # By name and not by reference: the functions are told these, and a subscription is told ingest's URL.
  subscriptions = {
    for name in concat(local.feeds, ["dead-letters"]) : name => "projects/${var.project_id}/subscriptions/${var.name}-${name}"
  }

  push_config = local.push ? {
    endpoint        = local.urls["ingest"]
    audience        = local.urls["ingest"]
    service_account = google_service_account.account["push"].email
  } : null

  subscription_grants = concat(
    setproduct(local.feeds, ["pubsub-agent"], ["roles/pubsub.subscriber"]),
    setproduct(local.push ? ["dead-letters"] : keys(local.subscriptions), ["drain"], ["roles/pubsub.subscriber"]),
    setproduct(keys(local.subscriptions), local.operators, ["roles/pubsub.editor"]),
  )
}

resource "google_pubsub_subscription" "feed" {
  for_each = toset(local.feeds)

  project = var.project_id
  name    = basename(local.subscriptions[each.key])
  topic   = local.topics[each.key]
  labels  = local.labels

  # For a push, this is also how long ingest may hold the request.
  ack_deadline_seconds       = 600
  message_retention_duration = local.retention

  expiration_policy {
    ttl = ""
  }

  retry_policy {
    minimum_backoff = "10s"
    maximum_backoff = "600s"
  }

  # A storage outage uses up attempts just as a bad message does, so allow the most there can be.
  dead_letter_policy {
    dead_letter_topic     = local.topics["dead-letters"]
    max_delivery_attempts = 100
  }

  dynamic "push_config" {
    for_each = local.push && !local.paused ? [local.push_config] : []
    content {
      push_endpoint = push_config.value.endpoint
      oidc_token {
        service_account_email = push_config.value.service_account
        audience              = push_config.value.audience
      }
    }
  }

  lifecycle {
    # activate and pause own the push. Another name or topic would replace the subscription, and drop its messages.
    ignore_changes = [push_config, name, topic]

    postcondition {
      # A project that was given by its number may come back by its id.
      condition     = self.topic == local.topics[each.key] || can(regex("^projects/[0-9]+/topics/\\Q${basename(self.topic)}\\E$", local.topics[each.key]))
      error_message = "The subscription reads ${self.topic}, and another topic would drop the messages that wait in it. Once none do, apply with -replace for google_pubsub_subscription.feed."
    }
    postcondition {
      condition     = local.push || alltrue([for config in self.push_config : config.push_endpoint == ""])
      error_message = "The subscription still pushes to ingest, which this would delete. Run martsync pause, apply, then run martsync activate with the new configuration."
    }
  }

  depends_on = [
    google_cloud_run_service_iam_member.invoker,
    google_pubsub_subscription.dead_letters,
    google_service_account_iam_member.token_creator,
  ]
}

resource "google_pubsub_subscription" "dead_letters" {
  project = var.project_id
  name    = basename(local.subscriptions["dead-letters"])
  topic   = local.topics["dead-letters"]
  labels  = local.labels

  ack_deadline_seconds       = 600
  message_retention_duration = local.retention

  expiration_policy {
    ttl = ""
  }

  retry_policy {
    minimum_backoff = "10s"
    maximum_backoff = "600s"
  }

  lifecycle {
    # Keeps the plan at the name that it was made with. The feeds depend on this one, so it speaks for them too.
    ignore_changes = [name, topic]

    postcondition {
      condition     = self.name == basename(local.subscriptions["dead-letters"])
      error_message = "The replication is named ${trimsuffix(self.name, "-dead-letters")}, and another name would drop the messages that wait for it. ${local.how_to_move}"
    }
  }
}

resource "google_pubsub_subscription_iam_member" "grant" {
  for_each = { for grant in local.subscription_grants : join(" ", grant) => grant }

  project      = var.project_id
  subscription = merge(google_pubsub_subscription.feed, { dead-letters = google_pubsub_subscription.dead_letters })[each.value[0]].id
  member       = local.members[each.value[1]]
  role         = each.value[2]
}
