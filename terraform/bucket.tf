locals {
  bucket = coalesce(var.storage.bucket, "${var.project_id}-${var.name}")

  replication_id = coalesce(var.replication.id, var.name)
  path           = var.replication.path == null ? "replication=${local.replication_id}" : trimsuffix(var.replication.path, "/")
  root           = local.path == "" ? "" : "${local.path}/"
  bucket_url     = "${var.storage.type == "s3" ? "s3" : "gs"}://${local.bucket}/${local.root}"

  # The account that the warehouse reads the files as.
  warehouse_account = (
    local.warehouse == "bigquery"
    ? google_bigquery_connection.lake[0].cloud_resource[0].service_account_id
    : local.warehouse == "snowflake" ? var.snowflake.service_account : var.databricks.service_account
  )

  # Writers can't delete or overwrite. legacyBucketReader is the narrowest role with storage.buckets.get.
  bucket_grants = concat(
    setproduct(concat(local.intakes, local.forwarders), ["roles/storage.objectCreator", "roles/storage.objectViewer"]),
    setproduct(local.warehouse_users, ["roles/storage.objectUser", "roles/storage.legacyBucketReader"]),
  )

  deletion_policy = var.delete_data_on_destroy ? "DELETE" : "ABANDON"
}

# In another bucket or folder, the functions would start without the log, the dead letters and the erasure list.
resource "terraform_data" "log_location" {
  input = local.bucket_url

  lifecycle {
    ignore_changes = [input]

    postcondition {
      condition     = self.input == local.bucket_url
      error_message = "The replication's files are in ${self.input}, and another storage.bucket, replication.id or replication.path would leave them behind. Set it back, or pause, copy the whole folder, and apply with -replace for terraform_data.log_location."
    }
  }
}

resource "google_storage_bucket" "lake" {
  count = local.own_bucket ? 1 : 0

  project  = var.project_id
  name     = local.bucket
  location = upper(local.location)
  labels   = local.labels

  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  deletion_policy             = local.deletion_policy
  force_destroy               = var.delete_data_on_destroy

  dynamic "encryption" {
    for_each = var.kms_keys.bucket[*]
    content {
      default_kms_key_name = encryption.value
    }
  }

  lifecycle {
    # Keeps the plan at the place that it was made in, which the condition can then compare.
    ignore_changes = [location]

    postcondition {
      condition     = lower(self.location) == lower(local.location)
      error_message = "The bucket is in ${lower(self.location)}, and location (by default, region) can't change. ${local.how_to_move}"
    }
  }

  depends_on = [terraform_data.api_wait, terraform_data.key_wait]
}

resource "google_storage_bucket_iam_member" "grant" {
  for_each = { for grant in local.bucket_grants : join(" ", grant) => grant if local.own_bucket }

  bucket = google_storage_bucket.lake[0].name
  member = local.members[each.value[0]]
  role   = each.value[1]
}

# collect is public, so it may read the stored sources and rules and their copy, and nothing else. It can't list either.
resource "google_storage_bucket_iam_member" "collect" {
  count = local.has_events && local.own_bucket ? 1 : 0

  bucket = google_storage_bucket.lake[0].name
  member = local.members["collect"]
  role   = "roles/storage.objectViewer"

  condition {
    title = "Sources and rules only"
    expression = join(" || ", [
      for name in ["control/streams.json", "control/streams.copy.json"] : "resource.name == \"projects/_/buckets/${local.bucket}/objects/${local.root}${name}\""
    ])
  }
}

resource "google_storage_bucket_iam_member" "warehouse" {
  for_each = toset(local.own_bucket ? ["roles/storage.objectViewer", "roles/storage.legacyBucketReader"] : [])

  bucket = google_storage_bucket.lake[0].name
  member = "serviceAccount:${coalesce(local.warehouse_account, "-")}"
  role   = each.key

  lifecycle {
    precondition {
      condition     = local.warehouse_account != null
      error_message = "Set ${local.warehouse}.service_account, so that the warehouse can read the bucket."
    }
  }

  # A new connection's account can't be granted anything for a while.
  depends_on = [terraform_data.iam_wait]
}

data "google_storage_project_service_account" "agent" {
  count = local.own_bucket ? 1 : 0

  project = var.project_id
}

# Finalize events travel on a topic that Eventarc makes, so this has to be on the project.
resource "google_project_iam_member" "storage_agent" {
  count = local.own_bucket ? 1 : 0

  project = var.project_id
  member  = data.google_storage_project_service_account.agent[0].member
  role    = "roles/pubsub.publisher"

  condition {
    title      = local.own_grant.title
    expression = local.own_grant.expression
  }
}
