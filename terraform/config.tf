# The configuration of docs/reference/configuration.md. A null is left out, so that the key takes its default there.
locals {
  warehouse_settings = {
    bigquery = merge(var.bigquery, {
      project_id       = var.project_id
      location         = local.location
      dataset          = local.dataset
      internal_dataset = local.internal_dataset
      connection       = "${var.project_id}.${lower(local.location)}.${var.name}"
    })
    snowflake  = merge(var.snowflake, { service_account = null, private_key_secret = null })
    databricks = merge(var.databricks, { service_account = null, client_secret_secret = null })
  }

  sections = merge(var.settings, local.forward_sections, {
    replication = merge(var.replication, {
      id     = local.replication_id
      path   = local.path
      schema = try(jsondecode(var.replication.schema), null)
    })
    compact = { log_expiry_days = local.log_expiry_days }
    views   = var.views
    storage = {
      type       = var.storage.type
      bucket     = local.bucket
      project_id = local.own_bucket ? var.project_id : null
      region     = var.storage.region
    }
    warehouse = merge(local.warehouse_settings[local.warehouse], { type = local.warehouse })
    pubsub = {
      project_id               = var.project_id
      topic                    = coalesce(var.topic.existing, "projects/${var.project_id}/topics/${var.name}-operations")
      subscription             = local.subscriptions["operations"]
      events_topic             = local.has_events ? "projects/${var.project_id}/topics/${var.name}-events" : null
      events_subscription      = lookup(local.subscriptions, "events", null)
      dead_letter_subscription = local.subscriptions["dead-letters"]

      # drain reads from this that delivery is push. A function can't be given its own generated URL, so this
      # is its other one. Nothing here may come from a data source: under a depends_on on the module, that is
      # unknown while planning, and the provider plans an environment with an unknown value wrongly.
      push = local.push ? {
        endpoint        = "https://${var.region}-${var.project_id}.cloudfunctions.net/${var.name}-ingest"
        service_account = "${var.name}-push@${var.project_id}.iam.gserviceaccount.com"
      } : null
    }
    events = {
      workspace_id = var.events.workspace_id
      proxy_hops   = var.events.proxy_hops
      sources      = [for source in var.events.sources : { for key, value in source : key => value if value != null }]
      rules = var.events.rules == null ? null : [
        for rule in var.events.rules : {
          for key, value in merge(rule, { only = try(jsondecode(rule.only), null), except = try(jsondecode(rule.except), null) }) :
          key => value if value != null
        }
      ]

      user_id_compartment = var.events.user_id_compartment

      hash_secret_env = one(keys(local.hash_secret))
      # In a bucket of the user's, collect can't be let in to just one object.
      live_changes = local.has_events ? local.own_bucket : null
    }
  })

  config = {
    for name, section in local.sections : name => { for key, value in section : key => value if value != null }
  }

  function_config = jsonencode(local.config)

  job_prefix     = "projects/${var.project_id}/locations/${var.region}/jobs/${var.name}"
  pausing_upkeep = [for name, job in local.upkeep_jobs : name if job.pauses]

  command_config = jsonencode(merge(local.config, {
    pubsub = { for key, value in merge(local.config.pubsub, { push = local.push_config }) : key => value if value != null }
    scheduler = {
      merge_job  = "${local.job_prefix}-merge"
      other_jobs = [for job in concat(local.drain_jobs, keys(local.merge_jobs), local.pausing_upkeep, local.forwarders) : "${local.job_prefix}-${job}" if job != "merge"]
    }
  }))
}
