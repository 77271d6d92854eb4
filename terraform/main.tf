locals {
  location   = coalesce(var.location, var.region)
  snake_name = replace(var.name, "-", "_")
  labels     = merge(var.labels, { martsync = var.name })

  how_to_move = "Set it back. To move, deploy a second replication under another name, as \"Moving\" in docs/get-started/deployment.md says."

  paused     = var.initial_status == "PAUSED"
  push       = var.delivery == "push"
  has_events = var.events.enabled || length(var.events.sources) > 0
  own_topic  = var.topic.existing == null
  own_bucket = var.storage.type == "gcs"
  warehouse  = var.snowflake != null ? "snowflake" : var.databricks != null ? "databricks" : "bigquery"

  apis = concat(
    [
      "artifactregistry", "cloudbuild", "cloudfunctions", "cloudscheduler", "eventarc", "iam",
      "iamcredentials", "logging", "monitoring", "pubsub", "run", "storage",
    ],
    local.warehouse == "bigquery" ? ["bigquery", "bigqueryconnection"] : [],
    var.platform_writes_files || length(merge(local.secrets, local.hash_secret, local.forward_secret)) > 0 ? ["secretmanager"] : [],
    length(local.key_grants) > 0 ? ["cloudkms"] : [],
    var.kms_keys.topics != null || local.has_console ? ["workloadidentity"] : [],
    local.has_console ? ["iap"] : [],
    var.budget != null ? ["billingbudgets"] : [],
  )
}

data "google_project" "this" {
  project_id = var.project_id
}

resource "google_project_service" "api" {
  for_each = toset(local.apis)

  project = var.project_id
  service = "${each.key}.googleapis.com"
  # Other replications, and whatever else is in the project, use them too.
  disable_on_destroy = false
}

# Google reports an API as enabled before all its servers know, and a call that comes too soon gets 403.
resource "terraform_data" "api_wait" {
  triggers_replace = keys(google_project_service.api)

  provisioner "local-exec" {
    command    = "sleep ${min(60, var.iam_wait_seconds)}"
    on_failure = continue
  }

  depends_on = [google_project_service.api]
}

# Google answers a grant before it takes effect, and a build or a trigger that comes too soon fails.
resource "terraform_data" "iam_wait" {
  triggers_replace = concat(keys(local.accounts), google_storage_bucket_iam_member.collect[*].condition[0].expression, keys(local.hash_secret), keys(local.forward_secret))

  provisioner "local-exec" {
    command    = "sleep ${var.iam_wait_seconds}"
    on_failure = continue
  }

  depends_on = [
    google_artifact_registry_repository_iam_member.build,
    google_project_iam_member.build_source,
    google_project_iam_member.grant,
    google_project_iam_member.storage_agent,
    google_secret_manager_secret_iam_member.reader,
    google_storage_bucket_iam_member.collect,
    google_storage_bucket_iam_member.grant,
  ]
}
