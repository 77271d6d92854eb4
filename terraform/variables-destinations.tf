variable "storage" {
  description = "The bucket: gcs makes one; gcs_hmac and s3 use yours, with a key held in two Secret Manager secrets."
  type = object({
    type                     = optional(string, "gcs")
    bucket                   = optional(string)
    log_expiry_days          = optional(number)
    region                   = optional(string)
    access_key_id_secret     = optional(string)
    secret_access_key_secret = optional(string)
  })
  default  = {}
  nullable = false

  validation {
    condition     = contains(["gcs", "gcs_hmac", "s3"], var.storage.type)
    error_message = "storage.type must be gcs, gcs_hmac or s3."
  }
  validation {
    condition     = var.storage.type != "s3" || var.snowflake != null || var.databricks != null
    error_message = "BigQuery's log tables read the files in place, which it can do only in Cloud Storage. Use gcs, or set snowflake or databricks."
  }
  validation {
    condition = var.storage.type == "gcs" || (var.storage.bucket != null && alltrue([
      for id in [var.storage.access_key_id_secret, var.storage.secret_access_key_secret] : can(regex("^[\\w-]+$", id))
    ]))
    error_message = "gcs_hmac and s3 need storage.bucket, and the ids of two secrets in this project as access_key_id_secret and secret_access_key_secret."
  }
  validation {
    condition     = (var.storage.type == "s3") == (var.storage.region != null)
    error_message = "storage.region is needed for s3, and for nothing else."
  }
  validation {
    # Sooner than that, a file could expire while its merge is failing, or the replication is paused.
    condition     = var.storage.log_expiry_days == null ? true : var.storage.log_expiry_days >= 7 && var.storage.log_expiry_days % 1 == 0
    error_message = "storage.log_expiry_days must be a whole number, 7 or more."
  }
}

variable "bigquery" {
  description = "Options of the default warehouse. The dataset is named after name, with _ for -."
  type = object({
    dataset          = optional(string)
    metadata_cache   = optional(bool, true)
    max_bytes_billed = optional(number)
  })
  default  = {}
  nullable = false

  validation {
    condition     = can(regex("^\\w+$", coalesce(var.bigquery.dataset, "dataset")))
    error_message = "bigquery.dataset may hold only letters, digits and _."
  }
  validation {
    condition     = var.bigquery.max_bytes_billed == null ? true : var.bigquery.max_bytes_billed >= 1 && var.bigquery.max_bytes_billed % 1 == 0
    error_message = "bigquery.max_bytes_billed must be a whole number above 0."
  }
}

variable "snowflake" {
  description = "Makes Snowflake the warehouse. service_account is the storage integration's STORAGE_GCP_SERVICE_ACCOUNT."
  type = object({
    account             = string
    user                = string
    role                = optional(string)
    warehouse           = string
    database            = string
    schema              = optional(string)
    internal_schema     = optional(string)
    storage_integration = string
    analysts            = optional(list(string))
    service_account     = optional(string)
    private_key_secret  = string
  })
  default = null

  validation {
    condition     = var.snowflake == null || can(regex("^[\\w-]+$", var.snowflake.private_key_secret))
    error_message = "snowflake.private_key_secret must be the id of a secret in this project, not the key."
  }
  validation {
    condition = var.snowflake == null ? true : (
      can(regex("^[\\w-]+(\\.[\\w-]+)*$", var.snowflake.account)) && !strcontains(lower(var.snowflake.account), "snowflakecomputing")
    )
    error_message = "snowflake.account must be an account identifier like myorg-myaccount, not a URL."
  }
  validation {
    condition     = var.snowflake == null ? true : !contains(values(var.snowflake), "")
    error_message = "No setting of snowflake may be empty."
  }
}

variable "databricks" {
  description = "Makes Databricks the warehouse. service_account is the storage credential's."
  type = object({
    host                 = string
    warehouse_id         = string
    client_id            = string
    catalog              = string
    schema               = optional(string)
    internal_schema      = optional(string)
    service_account      = optional(string)
    analysts             = optional(list(string))
    client_secret_secret = string
  })
  default = null

  validation {
    condition     = var.databricks == null || var.snowflake == null
    error_message = "Set snowflake or databricks, not both."
  }
  validation {
    condition     = var.databricks == null || can(regex("^https://[^/\\s]+/?$", var.databricks.host))
    error_message = "databricks.host must be the workspace's URL, starting with https://."
  }
  validation {
    condition     = var.databricks == null || can(regex("^[\\w-]+$", var.databricks.client_secret_secret))
    error_message = "databricks.client_secret_secret must be the id of a secret in this project."
  }
  validation {
    condition     = var.databricks == null ? true : !contains(values(var.databricks), "")
    error_message = "No setting of databricks may be empty."
  }
}

variable "kms_keys" {
  description = "Cloud KMS keys, by full name, that encrypt what is written from now on. List replaced ones in earlier, so that their data stays readable."
  type = object({
    bucket   = optional(string)
    topics   = optional(string)
    datasets = optional(string)
    earlier  = optional(set(string), [])
  })
  default  = {}
  nullable = false

  validation {
    condition = alltrue([
      for key in setunion(var.kms_keys.bucket[*], var.kms_keys.topics[*], var.kms_keys.datasets[*], var.kms_keys.earlier) :
      can(regex("^projects/[^/]+/locations/[^/]+/keyRings/[^/]+/cryptoKeys/[^/]+$", key))
    ])
    error_message = "Each of kms_keys must be projects/<project>/locations/<location>/keyRings/<ring>/cryptoKeys/<key>."
  }
  validation {
    condition = alltrue([
      for key in compact([var.kms_keys.bucket, var.kms_keys.datasets]) :
      replace(try(split("/", key)[3], ""), "/^europe$/", "eu") == lower(coalesce(var.location, var.region))
    ])
    error_message = "kms_keys.bucket and kms_keys.datasets must be in the same location as the data: europe for EU, and us for US."
  }
  validation {
    condition     = (var.kms_keys.bucket == null || var.storage.type == "gcs") && (var.kms_keys.datasets == null || (var.snowflake == null && var.databricks == null))
    error_message = "kms_keys.bucket needs storage.type gcs, and kms_keys.datasets needs BigQuery."
  }
}
