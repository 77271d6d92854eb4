output "config" {
  description = "The configuration for martsync --config, as JSON. It holds no secret."
  value       = local.command_config
}

output "platform_queue" {
  description = "What to enter in the platform's console for a Pub/Sub replication."
  value = local.platform_publishes ? {
    project_id          = var.project_id
    topic_id            = google_pubsub_topic.operations[0].name
    service_account     = google_service_account.account["platform"].email
    credentials_command = "gcloud iam service-accounts keys create platform-key.json --iam-account ${google_service_account.account["platform"].email}"
  } : null

  # Whatever is published before the subscription exists is lost.
  depends_on = [google_pubsub_subscription.feed]
}

output "platform_files" {
  description = "What to enter in the platform's console for a warehouse replication."
  value = var.platform_writes_files ? {
    bucket         = local.bucket
    path           = local.path
    access_id      = google_storage_hmac_key.platform[0].access_id
    secret_command = "gcloud secrets versions access latest --project ${var.project_id} --secret ${google_secret_manager_secret.platform_key[0].secret_id}"
  } : null
}

output "azure_federated_credential" {
  description = "The federated credential to add to the Entra application, for Event Hubs."
  value = var.event_hubs == null ? null : {
    issuer  = "https://accounts.google.com"
    subject = google_service_account.account["azure"].unique_id
  }
}

output "forward_federated_credential" {
  description = "The federated credential to add to the Entra application, for forwarding."
  value = local.federated ? {
    issuer   = "https://accounts.google.com"
    subject  = google_service_account.account["forward"].unique_id
    audience = "api://AzureADTokenExchange"
  } : null
}

output "collect_url" {
  description = "The host to give to tracking SDKs."
  value       = lookup(local.urls, "collect", null)
}

# The provider's function has no field for this, though the Cloud Run service under it has.
output "collect_command" {
  description = "Opens collect to the public, when collect_access is no_invoker_check."
  value = (
    local.has_events && var.collect_access == "no_invoker_check"
    ? "gcloud run services update ${basename(local.services["collect"].service)} --project ${var.project_id} --region ${var.region} --no-invoker-iam-check"
    : null
  )

  # Until its subscription exists, a call would be answered 200 and lost.
  depends_on = [google_pubsub_subscription.feed, google_pubsub_topic_iam_member.grant]
}

output "bucket_url" {
  description = "Where the replication's files are."
  value       = local.bucket_url
}

output "warehouse_service_account" {
  description = "The account that the warehouse reads the bucket as. On a gcs_hmac bucket, grant it that yourself."
  value       = local.warehouse_account
}

output "service_accounts" {
  description = "The deployment's accounts, by job."
  value       = { for name, account in google_service_account.account : name => account.email }
}

output "dashboard_url" {
  description = "The dashboard in the Google Cloud console."
  value       = "https://console.cloud.google.com/monitoring/dashboards/builder/${basename(google_monitoring_dashboard.overview.id)}?project=${var.project_id}"
}

output "console_url" {
  description = "The console's address, if console is set."
  value       = one(google_cloud_run_v2_service.console[*].uri)
}
