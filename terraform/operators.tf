# What operators need on the project. Their grants on the bucket, datasets, topics and secrets are beside those.
# A role of the replication's own, unlike a predefined one, isn't taken from them when another is destroyed.
resource "google_project_iam_custom_role" "operator" {
  count = length(local.operators) > 0 ? 1 : 0

  project = var.project_id
  role_id = "${local.snake_name}_operator"
  title   = "martsync ${var.name} operator"
  permissions = concat(
    ["cloudscheduler.jobs.enable", "cloudscheduler.jobs.get", "cloudscheduler.jobs.pause", "cloudscheduler.jobs.run"],
    # reconcile reads the subscriptions' backlog.
    ["monitoring.timeSeries.list"],
    local.warehouse == "bigquery" ? ["bigquery.jobs.create", "bigquery.jobs.get"] : [],
  )

  depends_on = [terraform_data.api_wait]
}

resource "google_project_iam_member" "operator" {
  for_each = toset(local.operators)

  project = var.project_id
  member  = local.members[each.key]
  role    = google_project_iam_custom_role.operator[0].name
}

# activate attaches this account to the subscriptions.
resource "google_service_account_iam_member" "operator" {
  for_each = toset(local.push ? local.operators : [])

  service_account_id = google_service_account.account["push"].name
  member             = local.members[each.key]
  role               = "roles/iam.serviceAccountUser"
}
