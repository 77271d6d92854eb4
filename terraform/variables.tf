locals {
  # In lower case and without underscores, as names are compared.
  document_types = [
    "userpoint", "userpointparent", "usersegment", "userprofile", "useraccount", "useremail",
    "userdevicepoint", "userdevicetechnicalid", "useragent", "useractivity", "userevent",
    "usercomputedfield", "mlfunction", "usermlfunction",
  ]
}

variable "project_id" {
  description = "The project to deploy into."
  type        = string
  nullable    = false

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{4,28}[a-z0-9]$", var.project_id))
    error_message = "project_id must be a project's id, not its name or number."
  }
}

variable "name" {
  description = "Starts the name of every resource. Each replication in a project needs its own."
  type        = string
  default     = "martsync"
  nullable    = false

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{1,18}[a-z0-9]$", var.name)) && !strcontains(var.name, "goog")
    error_message = "name must be 3 to 20 lower-case letters, digits and hyphens, start with a letter, and not hold \"goog\"."
  }
}

variable "region" {
  description = "Where the functions and Scheduler jobs run."
  type        = string
  default     = "europe-west1"
  nullable    = false

  validation {
    condition     = can(regex("^[a-z]+-[a-z]+[0-9]+$", var.region))
    error_message = "region must be a region, such as europe-west1. A multi-region goes in location."
  }
}

variable "location" {
  description = "Where the bucket and the datasets are: a region, EU or US. Defaults to region."
  type        = string
  default     = null

  validation {
    condition     = can(regex("^(EU|US|[a-z]+-[a-z]+[0-9]+)$", coalesce(var.location, "EU")))
    error_message = "location must be a region, EU or US."
  }
}

variable "replication" {
  description = "The replication's id (name by default), its folder in the bucket, the selected types and the text of the Version 2 schema."
  type = object({
    id        = optional(string)
    path      = optional(string)
    documents = optional(list(string))
    schema    = optional(string)
    technical_id_prefixes = optional(map(object({
      registry_type   = string
      has_registry_id = bool
    })))
  })
  default  = {}
  nullable = false

  validation {
    condition     = can(regex("^[\\w-]+$", var.replication.id == null ? "id" : var.replication.id))
    error_message = "replication.id may hold only letters, digits, _ and -."
  }
  validation {
    condition     = can(regex("^([\\w=-][\\w=.-]*(/|$))*$", coalesce(var.replication.path, "path")))
    error_message = "replication.path must be folder names of letters, digits and _=.- joined by /."
  }
  validation {
    condition = alltrue([
      for name in coalesce(var.replication.documents, []) : contains(local.document_types, lower(replace(name, "_", "")))
    ])
    error_message = "replication.documents must name document types, such as UserSegment or USER_SEGMENT."
  }
  validation {
    condition     = var.replication.schema == null || try(jsondecode(var.replication.schema).type == "record", false)
    error_message = "replication.schema must be the text of an Avro record schema, not a file's path."
  }
  validation {
    condition = try(jsondecode(var.replication.schema).type != "record", true) || try(
      length(setsubtract(["ts", "doc_type", "ctx_id", "doc_id", "op", "value"], jsondecode(var.replication.schema).fields[*].name)) == 0 &&
      length({ for field in jsondecode(var.replication.schema).fields : field.name => field.type }) > 0,
      false
    )
    error_message = "replication.schema must have the fields ts, doc_type, ctx_id, doc_id, op and value, each once and with a type. Use the vendor's Version 2 schema, or leave it out for Version 1."
  }
  validation {
    condition = alltrue([
      for prefix, registry in coalesce(var.replication.technical_id_prefixes, {}) : can(regex("^\\w+$", prefix)) && contains([
        "INSTALLATION_ID", "MUM_ID", "NETWORK_DEVICE_ID", "CUSTOM_DEVICE_ID", "MOBILE_ADVERTISING_ID",
        "MOBILE_VENDOR_ID", "TV_ADVERTISING_ID", "IP_V4_ADDRESS_ID", "IP_V6_ADDRESS_ID",
      ], registry.registry_type)
    ])
    error_message = "Each of replication.technical_id_prefixes must be letters and digits without its colon, with a registry_type such as TV_ADVERTISING_ID."
  }
}

variable "initial_status" {
  description = "PAUSED or ACTIVE. It counts only when a subscription or job is created; after that, use martsync activate and pause."
  type        = string
  default     = "PAUSED"
  nullable    = false

  validation {
    condition     = contains(["PAUSED", "ACTIVE"], var.initial_status)
    error_message = "initial_status must be PAUSED or ACTIVE."
  }
}

variable "operators" {
  description = "Who may run the martsync command on this deployment, as IAM members."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for member in var.operators : can(regex("^(user|group|serviceAccount|principal|principalSet):.", member))])
    error_message = "Each of operators must start with user:, group:, serviceAccount:, principal: or principalSet:."
  }
}

variable "analysts" {
  description = "Who may query the tables and views, as IAM members. They can change nothing, and read neither the bucket nor the internal dataset."
  type        = set(string)
  default     = []
  nullable    = false

  validation {
    condition     = alltrue([for member in var.analysts : can(regex("^(user|group|serviceAccount|principal|principalSet):.", member))])
    error_message = "Each of analysts must start with user:, group:, serviceAccount:, principal: or principalSet:."
  }
  validation {
    condition     = length(var.analysts) == 0 || (var.snowflake == null && var.databricks == null)
    error_message = "analysts is for BigQuery. Use snowflake.analysts or databricks.analysts."
  }
}

variable "budget" {
  description = "Sends mail as the project's monthly cost nears this amount, in the billing account's currency."
  type = object({
    billing_account = string
    monthly_amount  = number
  })
  default = null

  validation {
    condition = var.budget == null ? true : (
      can(regex("^[0-9A-F]{6}(-[0-9A-F]{6}){2}$", var.budget.billing_account)) && var.budget.monthly_amount >= 1 && var.budget.monthly_amount % 1 == 0
    )
    error_message = "budget needs a billing_account like 012345-6789AB-CDEF01, and a whole monthly_amount above 0."
  }
}

variable "alerts" {
  description = "Where alerts go, and their thresholds. A silence_hours of 0 leaves that alert out."
  type = object({
    emails              = optional(set(string), [])
    channels            = optional(list(string), [])
    backlog_age_minutes = optional(number, 90)
    dead_letter_ratio   = optional(number, 0.01)
    silence_hours       = optional(number, 6)
  })
  default  = {}
  nullable = false

  validation {
    condition     = contains(range(25), var.alerts.silence_hours)
    error_message = "alerts.silence_hours must be a whole number from 0 to 24."
  }
  validation {
    condition     = var.alerts.dead_letter_ratio >= 0 && var.alerts.dead_letter_ratio < 1 && var.alerts.backlog_age_minutes > 0
    error_message = "alerts.dead_letter_ratio must be from 0 to under 1, and backlog_age_minutes above 0."
  }
}

variable "delete_data_on_destroy" {
  description = "Lets terraform destroy delete the bucket and the datasets with all they hold. Apply it before destroying."
  type        = bool
  default     = false
  nullable    = false
}

variable "labels" {
  description = "Added to every resource that takes labels."
  type        = map(string)
  default     = {}
  nullable    = false
}

variable "iam_wait_seconds" {
  description = "How long an apply lets new grants take effect before it goes on. Newly enabled APIs get as long, up to 60 seconds."
  type        = number
  default     = 120
  nullable    = false

  validation {
    condition     = contains(range(901), var.iam_wait_seconds)
    error_message = "iam_wait_seconds must be a whole number from 0 to 900."
  }
}
