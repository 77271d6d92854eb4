locals {
  dataset          = coalesce(var.bigquery.dataset, local.snake_name)
  internal_dataset = "${local.dataset}_internal"
  event_datasets   = local.has_events ? concat(var.events.rules == null ? [local.default_event_schema] : var.events.rules[*].schema, var.events.schemas) : []
  datasets         = local.warehouse == "bigquery" ? distinct(concat([local.dataset, local.internal_dataset], local.event_datasets)) : []

  dataset_grants = [
    for grant in setproduct(local.datasets, local.warehouse_users) : grant
    if grant[1] != "refresh" || !contains(local.event_datasets, grant[0])
  ]
}

resource "google_bigquery_dataset" "dataset" {
  for_each = toset(local.datasets)

  project    = var.project_id
  dataset_id = each.key
  location   = local.location
  labels     = local.labels

  deletion_policy            = local.deletion_policy
  delete_contents_on_destroy = var.delete_data_on_destroy

  dynamic "default_encryption_configuration" {
    for_each = var.kms_keys.datasets[*]
    content {
      kms_key_name = default_encryption_configuration.value
    }
  }

  lifecycle {
    # Keeps the plan at the place that it was made in, which the condition can then compare.
    ignore_changes = [location]

    postcondition {
      condition     = lower(self.location) == lower(local.location)
      error_message = "The datasets are in ${lower(self.location)}, and location (by default, region) can't change. ${local.how_to_move}"
    }
  }

  depends_on = [terraform_data.api_wait, terraform_data.key_wait]
}

resource "google_bigquery_dataset_iam_member" "grant" {
  for_each = { for grant in local.dataset_grants : join(" ", grant) => grant }

  project    = var.project_id
  dataset_id = google_bigquery_dataset.dataset[each.value[0]].dataset_id
  role       = "roles/bigquery.dataEditor"
  # On a dataset, and nowhere else, the provider refuses a federated identity without this prefix.
  member = "${startswith(each.value[1], "principal") ? "iamMember:" : ""}${local.members[each.value[1]]}"

  # BigQuery learns of a new account later than IAM does.
  depends_on = [terraform_data.iam_wait]
}

resource "google_bigquery_connection" "lake" {
  count = local.warehouse == "bigquery" ? 1 : 0

  project       = var.project_id
  connection_id = var.name
  location      = local.location
  description   = "Reads the log files of martsync ${var.name}"

  cloud_resource {}

  depends_on = [terraform_data.api_wait]
}

# Creating a BigLake table takes bigquery.connections.delegate, which connectionUser lacks.
resource "google_bigquery_connection_iam_member" "delegate" {
  for_each = toset(local.warehouse == "bigquery" ? local.warehouse_users : [])

  project       = var.project_id
  location      = local.location
  connection_id = google_bigquery_connection.lake[0].connection_id
  member        = local.members[each.key]
  role          = "roles/bigquery.connectionAdmin"
}

# What dataEditor lacks. A migration refuses to copy a table that has row access policies, and a table or
# view that is made anew gets the old one's grants. bigquery.datasets.update stays out: it can share a whole dataset.
resource "google_project_iam_custom_role" "tables" {
  count = local.warehouse == "bigquery" ? 1 : 0

  project     = var.project_id
  role_id     = "${local.snake_name}_tables"
  title       = "martsync ${var.name} table replacer"
  permissions = ["bigquery.rowAccessPolicies.list", "bigquery.tables.getIamPolicy", "bigquery.tables.setIamPolicy"]

  depends_on = [terraform_data.api_wait]
}

resource "google_bigquery_dataset_iam_member" "tables" {
  for_each = google_bigquery_dataset_iam_member.grant

  project    = var.project_id
  dataset_id = each.value.dataset_id
  role       = google_project_iam_custom_role.tables[0].name
  member     = each.value.member
}

# A statement can outlive whoever began it, and the next run waits for it. Operators have this in their own role.
resource "google_project_iam_custom_role" "job_reader" {
  count = local.warehouse == "bigquery" ? 1 : 0

  project     = var.project_id
  role_id     = "${local.snake_name}_job_reader"
  title       = "martsync ${var.name} job reader"
  permissions = ["bigquery.jobs.get"]

  depends_on = [terraform_data.api_wait]
}

resource "google_project_iam_member" "job_reader" {
  count = local.warehouse == "bigquery" ? 1 : 0

  project = var.project_id
  member  = local.members["merge"]
  role    = google_project_iam_custom_role.job_reader[0].name
}
