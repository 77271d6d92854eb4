locals {
  other_warehouse = try(coalesce(var.snowflake), coalesce(var.databricks), null)
  reserved_schemas = [
    for schema in concat(["information_schema"], local.other_warehouse == null ? [
      for suffix in ["", "_internal"] : "${coalesce(var.bigquery.dataset, replace(var.name, "-", "_"))}${suffix}"
      ] : [
      coalesce(local.other_warehouse.schema, "martsync"), coalesce(local.other_warehouse.internal_schema, "martsync_internal"),
    ]) : lower(schema)
  ]

  # Of the default rule, which applies while events.rules is left out.
  default_event_schema = "signalsmith_events"

  json_path = "^(properties|traits|context)(\\.[^.\"\\\\*?\\p{Cc}]+)+$"
  text_path = "^(type|event|name|category|(user|anonymous|group)(_id|Id))$"
  scalar    = "(\"([^\"\\\\]|\\\\.)*\"|-?[0-9][^,]*|true|false)"
  # What a condition's value may be, as JSON, by its op.
  value_patterns = {
    eq     = "^${local.scalar}$", ne = "^${local.scalar}$", in = "^\\[${local.scalar}(,${local.scalar})*\\]$",
    exists = "^(true|false|)$", gt = "^-?[0-9]", lt = "^-?[0-9]",
  }
}

variable "events" {
  description = "Sources of tracking calls and their forwarding rules. With a source, or with enabled, the public collect function is deployed. Without rules, a default rule stores every call until it is changed or removed with martsync rules. A rule's only and except are JSON text, since their values differ in type."
  type = object({
    enabled             = optional(bool, false)
    schemas             = optional(list(string), [])
    hash_secret         = optional(string)
    hash_secret_version = optional(number, 1)
    workspace_id        = optional(string)
    proxy_hops          = optional(number)
    user_id_compartment = optional(string)
    sources = optional(list(object({
      id                    = string
      name                  = string
      write_keys            = list(string)
      allowed_origins       = optional(list(string))
      allowed_types         = optional(list(string))
      max_events_per_second = optional(number)
      table_prefix          = optional(string)
      correct_clock_skew    = optional(bool)
      redact = optional(object({
        drop = optional(list(string), [])
        hash = optional(list(string), [])
        ip   = optional(string, "keep")
      }))
    })), [])
    rules = optional(list(object({
      id               = optional(string)
      source           = optional(string)
      schema           = optional(string, "signalsmith_events")
      table            = optional(string)
      partition_column = optional(string, "timestamp")
      max_tables       = optional(number)
      only             = optional(string)
      except           = optional(string)
      require_consent  = optional(list(string))
      retention_days   = optional(number)
    })))
  })
  default  = {}
  nullable = false

  validation {
    condition     = alltrue([for source in var.events.sources : length(source.write_keys) > 0])
    error_message = "Each of events.sources needs a write key."
  }
  validation {
    condition = alltrue([
      for values in [var.events.sources[*].id, flatten(var.events.sources[*].write_keys)] : length(distinct(values)) == length(values)
    ])
    error_message = "No id or write key may appear twice in events.sources."
  }
  validation {
    condition     = alltrue([for rule in coalesce(var.events.rules, []) : rule.source == null ? true : contains(var.events.sources[*].id, rule.source)])
    error_message = "A rule's source must be the id of one of events.sources."
  }
  validation {
    condition     = alltrue([for rule in coalesce(var.events.rules, []) : can(regex("^\\w{1,255}$", rule.schema)) && can(regex("^\\w{1,255}$", rule.table == null ? "table" : rule.table))])
    error_message = "A rule's schema and table may hold only letters, digits and _, and 255 at most."
  }
  validation {
    condition     = alltrue([for rule in coalesce(var.events.rules, []) : contains(["timestamp", "received_at", "sent_at"], rule.partition_column)])
    error_message = "A rule's partition_column must be timestamp, received_at or sent_at."
  }
  validation {
    condition = alltrue([
      for text in flatten([
        var.events.workspace_id[*],
        [for source in var.events.sources : [source.id, source.name, source.write_keys, coalesce(source.allowed_types, [])]],
      ]) : length(text) >= 1 && length(text) <= 200
    ])
    error_message = "events.workspace_id, and a source's id, name, write keys and allowed types, must have 1 to 200 characters."
  }
  validation {
    condition     = !anytrue([for key in flatten(var.events.sources[*].write_keys) : strcontains(key, ":")])
    error_message = "A write key can't hold a colon, which ends a Basic user name."
  }
  validation {
    condition = alltrue([
      for origin in flatten([for source in var.events.sources : coalesce(source.allowed_origins, [])]) :
      can(regex("^(?i)(\\*|[a-z][a-z0-9+.-]*://(\\*\\.)?[^\\s/*?#]+)$", origin))
    ])
    error_message = "Each of allowed_origins must be like https://shop.example.com or https://*.example.com, with no path or closing slash; or *."
  }
  validation {
    condition = alltrue(concat(
      [for source in var.events.sources : coalesce(source.max_events_per_second, 1) > 0],
      [for count in concat([coalesce(var.events.proxy_hops, 0) + 1], coalesce(var.events.rules, [])[*].max_tables) : count == null ? true : count >= 1 && count % 1 == 0],
    ))
    error_message = "max_events_per_second must be above 0, max_tables a whole number above 0, and proxy_hops a whole number from 0."
  }
  validation {
    condition     = !anytrue([for schema in concat(var.events.rules == null ? [local.default_event_schema] : var.events.rules[*].schema, var.events.schemas) : contains(local.reserved_schemas, lower(schema))])
    error_message = "A rule's schema is taken by the replication or the warehouse itself. Give events a schema of their own."
  }
  validation {
    condition     = length(distinct(coalesce(var.events.rules, [])[*].schema)) == length(distinct([for rule in coalesce(var.events.rules, []) : lower(rule.schema)]))
    error_message = "Two rules' schemas differ only in letter case. Spell them alike."
  }
  validation {
    condition     = alltrue([for schema in var.events.schemas : can(regex("^\\w{1,255}$", schema))]) && can(regex("^[\\w-]+$", coalesce(var.events.hash_secret, "id")))
    error_message = "events.schemas may hold only letters, digits and _, and events.hash_secret must be the id of a secret in this project."
  }
  validation {
    condition = alltrue([
      for source in var.events.sources : source.table_prefix == null || can(regex("^[a-z0-9]([a-z0-9_]{0,30}[a-z0-9])?$", source.table_prefix))
    ])
    error_message = "A table_prefix must be up to 32 lower-case letters, digits and _, with no _ at an end."
  }
  validation {
    condition = alltrue([
      for redact in var.events.sources[*].redact : contains(["keep", "truncate", "drop"], redact.ip) && max(length(redact.drop), length(redact.hash)) <= 60 && alltrue([
        for path in concat(redact.drop, redact.hash) : can(regex("^(properties|traits|context)(\\.[^.*\\[\\]]+)+$", path))
      ]) if redact != null
    ])
    error_message = "redact takes an ip of keep, truncate or drop, and up to 60 paths under properties, traits or context, with no * or [ ]."
  }
  validation {
    condition     = var.events.user_id_compartment == null || can(regex("^-?[0-9]+$", var.events.user_id_compartment))
    error_message = "events.user_id_compartment must be a compartment's id, such as 1201."
  }
  validation {
    condition     = var.events.hash_secret_version >= 1 && var.events.hash_secret_version % 1 == 0
    error_message = "events.hash_secret_version must be the number of one of the secret's versions."
  }
  validation {
    condition     = var.events.hash_secret != null || alltrue([for redact in var.events.sources[*].redact : length(redact.hash) == 0 if redact != null])
    error_message = "redact.hash needs events.hash_secret."
  }
  validation {
    condition = alltrue([for rule in coalesce(var.events.rules, []) : rule.id == null || can(regex("^\\w[\\w-]{0,62}$", rule.id))]) && (
      length(distinct([for index, rule in coalesce(var.events.rules, []) : coalesce(rule.id, "config-${index}")])) == length(coalesce(var.events.rules, []))
    )
    error_message = "A rule's id must be its own, of up to 63 letters, digits, _ and -."
  }
  validation {
    condition = alltrue([
      for rule in coalesce(var.events.rules, []) : (
        (rule.retention_days == null ? true : rule.retention_days >= 1 && rule.retention_days <= 36500 && rule.retention_days % 1 == 0) &&
        length(coalesce(rule.require_consent, [])) <= 50 &&
        alltrue([for category in coalesce(rule.require_consent, []) : can(regex("^[^\"\\\\*?\\p{Cc}]+$", category))])
      )
    ])
    error_message = "A rule's retention_days must be whole, from 1 to 36500, and require_consent up to 50 names without quotes, backslashes, * or ?."
  }
  validation {
    condition = alltrue([
      for text in concat(coalesce(var.events.rules, [])[*].only, coalesce(var.events.rules, [])[*].except) : try(length(jsondecode(text)) > 0 && alltrue([
        for part, items in jsondecode(text) :
        contains(["types", "events", "where"], part) && length(items) > 0 && length(items) <= (part == "where" ? 50 : 1000) && startswith(jsonencode(items), "[") && alltrue([
          for item in items : part != "where" ? can(regex("^\".+\"$", jsonencode(item))) : (
            length(setsubtract(keys(item), ["path", "op", "value"])) == 0 &&
            can(regex(contains(["gt", "lt"], item.op) ? local.json_path : "${local.json_path}|${local.text_path}", item.path)) &&
            can(regex(local.value_patterns[item.op], try(jsonencode(item.value), "")))
          )
        ])
      ]), false) if text != null
    ])
    error_message = "A rule's only and except must be JSON text with types, events or where, whose conditions each have a call's path, an op and a value that fits it."
  }
  # Rules are grouped by the tables that they write to. Only a named table may be shared, by different sources.
  validation {
    condition = alltrue([
      for rules in values({
        for write in flatten([
          for rule in coalesce(var.events.rules, []) : [
            for table in rule.table != null ? [rule.table] : formatlist("%s%s", join("", [
              for source in var.events.sources : "${coalesce(source.table_prefix, trim(replace(lower(source.name), "/[^a-z0-9]+/", "_"), "_"), md5(source.name))}_"
              if source.id == rule.source
            ]), ["tracks", "identifies", "pages", "screens", "groups", "alias"]) : { table = lower("${rule.schema}.${table}"), rule = rule }
          ]
        ]) : write.table => write.rule...
        }) : length(rules) == 1 || (
        rules[0].table != null &&
        length(distinct([for rule in rules : [rule.table, rule.partition_column]])) == 1 &&
        length(distinct(compact(rules[*].source))) == length(rules)
      )
    ])
    error_message = "Two rules write to the same table. They may only if they name it alike, with one partition_column, for different sources."
  }
}

variable "collect_access" {
  description = "How collect is made public: all_users grants it; no_invoker_check, for an organisation that forbids allUsers, gives the output collect_command to run."
  type        = string
  default     = "all_users"
  nullable    = false

  validation {
    condition     = contains(["all_users", "no_invoker_check"], var.collect_access)
    error_message = "collect_access must be all_users or no_invoker_check."
  }
}
