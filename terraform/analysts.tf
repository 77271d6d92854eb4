# Analysts read the public dataset, but for its log tables, and the events' datasets.
# They get nothing on the bucket or the internal dataset.
locals {
  analyst_datasets = setsubtract(local.datasets, [local.dataset, local.internal_dataset])
  public_dataset   = "projects/${var.project_id}/datasets/${local.dataset}"
}

# The log holds deleted versions, and the calls that rules left out. The merge makes the tables, so only
# a condition can tell them apart.
resource "google_project_iam_member" "analyst_tables" {
  for_each = var.analysts

  project = var.project_id
  member  = each.key
  role    = "roles/bigquery.dataViewer"

  condition {
    title      = "${local.dataset} without its log tables"
    expression = "resource.name == \"${local.public_dataset}\" || (resource.name.startsWith(\"${local.public_dataset}/tables/\") && !resource.name.endsWith(\"_log\"))"
  }

  depends_on = [terraform_data.api_wait]
}

resource "google_bigquery_dataset_iam_member" "analyst" {
  for_each = { for grant in setproduct(local.analyst_datasets, var.analysts) : join(" ", grant) => grant }

  project    = var.project_id
  dataset_id = google_bigquery_dataset.dataset[each.value[0]].dataset_id
  role       = "roles/bigquery.dataViewer"
  member     = "${startswith(each.value[1], "principal") ? "iamMember:" : ""}${each.value[1]}"
}

resource "google_project_iam_custom_role" "analyst" {
  count = length(var.analysts) > 0 ? 1 : 0

  project     = var.project_id
  role_id     = "${local.snake_name}_analyst"
  title       = "martsync ${var.name} analyst"
  permissions = ["bigquery.jobs.create"]

  depends_on = [terraform_data.api_wait]
}

resource "google_project_iam_member" "analyst" {
  for_each = var.analysts

  project = var.project_id
  member  = each.key
  role    = google_project_iam_custom_role.analyst[0].name
}

# The public dataset's views may read the internal one on their readers' behalf. Whatever else they read, analysts
# may read themselves. It names the dataset and not each view, since the merge makes the views, and since a
# dataset's iam_member keeps this kind of entry.
resource "google_bigquery_dataset_access" "views" {
  count = local.warehouse == "bigquery" ? 1 : 0

  project    = var.project_id
  dataset_id = google_bigquery_dataset.dataset[local.internal_dataset].dataset_id

  dataset {
    target_types = ["VIEWS"]

    dataset {
      project_id = var.project_id
      dataset_id = google_bigquery_dataset.dataset[local.dataset].dataset_id
    }
  }

  # Both rewrite the dataset's whole access list, so not at once.
  depends_on = [google_bigquery_dataset_iam_member.grant, google_bigquery_dataset_iam_member.tables]
}
