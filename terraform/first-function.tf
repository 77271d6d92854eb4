# A region's first function makes the bucket gcf-v2-sources-…, and functions that are created side by side
# race for it and fail with 409. So merge goes first. Terraform orders only whole resources, hence a second
# block, which is that of functions.tf without the triggers.
resource "google_cloudfunctions2_function" "first" {
  for_each = { merge = local.functions["merge"] }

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

  lifecycle {
    precondition {
      condition     = length(base64encode(local.function_config)) * 3 / 4 <= 30000
      error_message = "The configuration is over 30,000 bytes, and a function's environment holds 32 KiB. Take the docs out of replication.schema, or spread events.sources over two deployments."
    }
    precondition {
      condition     = length(local.missized) == 0
      error_message = "Cloud Run refuses the cpu and memory of ${join(", ", local.missized)}. 1 CPU takes 128Mi to 4Gi; 2, up to 8Gi; 4, 2Gi to 16Gi; 6, 4Gi to 24Gi; 8, 4Gi to 32Gi."
    }
  }

  depends_on = [terraform_data.iam_wait, google_secret_manager_secret_iam_member.reader]
}
