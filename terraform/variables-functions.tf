variable "bundle" {
  description = "The path of the functions' archive. Defaults to the one that npm run bundle left in build/."
  type        = string
  default     = null
}

variable "functions" {
  description = "Changes to the size of ingest, refresh, merge, drain, collect or forward."
  type = map(object({
    cpu           = optional(number)
    memory        = optional(string)
    min_instances = optional(number)
    max_instances = optional(number)
  }))
  default  = {}
  nullable = false

  validation {
    condition     = length(setsubtract(keys(var.functions), ["ingest", "refresh", "merge", "drain", "collect", "forward"])) == 0
    error_message = "The keys of functions must be ingest, refresh, merge, drain, collect or forward."
  }
  validation {
    condition     = alltrue([for size in var.functions : contains([1, 2, 4, 6, 8], coalesce(size.cpu, 1))])
    error_message = "A function's cpu must be 1, 2, 4, 6 or 8: with less, it takes one request at a time."
  }
  validation {
    condition     = coalesce(try(var.functions.refresh.max_instances, null), 1) == 1
    error_message = "refresh must have one instance, since it coalesces a table's refreshes in memory."
  }
}

variable "schedules" {
  description = "Cron schedules. drain defaults to every 15 minutes under pull, and to hourly under push. compact may be off, unless the log expires."
  type = object({
    time_zone = optional(string, "Etc/UTC")
    merge     = optional(string, "0 3 * * *")
    drain     = optional(string)
    compact   = optional(string, "15 * * * *")
    logs      = optional(string, "9,24,39,54 * * * *")
    events    = optional(string, "12,27,42,57 * * * *")
  })
  default  = {}
  nullable = false

  validation {
    condition = alltrue([
      for job, cron in var.schedules : can(regex("^\\S+( \\S+){4}$", cron)) if job != "time_zone" && cron != null && [job, cron] != ["compact", "off"]
    ])
    error_message = "A schedule must be five cron fields, such as \"0 3 * * *\"."
  }
}

variable "parallel_drains" {
  description = "How many drains each tick starts, for a volume that one can't keep up with."
  type        = number
  default     = 1
  nullable    = false

  validation {
    condition     = contains(range(1, var.delivery == "pull" ? 21 : 2), var.parallel_drains)
    error_message = "parallel_drains must be a whole number from 1 to 20, and above 1 only with pull delivery."
  }
}

variable "parallel_erasures" {
  description = "How many instances rewrite log files while an erasure is unfinished."
  type        = number
  default     = 4
  nullable    = false

  validation {
    condition     = contains(range(1, 101), var.parallel_erasures)
    error_message = "parallel_erasures must be a whole number from 1 to 100."
  }
}

variable "settings" {
  description = "Configuration keys, passed on as they are. Those that the functions' timeouts are built on can't be changed."
  type = object({
    ingest = optional(object({
      max_messages     = optional(number)
      max_wait_seconds = optional(number)
    }), {})
    compact = optional(object({
      log_expiry_days = optional(number)
    }), {})
    drain = optional(object({
      idle_seconds          = optional(number)
      first_message_seconds = optional(number)
    }), {})
    refresh = optional(object({
      min_interval_seconds = optional(number)
    }), {})
    merge = optional(object({
      keep_expired              = optional(bool)
      slice_bytes               = optional(number)
      statement_timeout_seconds = optional(number)
      retention_days            = optional(map(number))
      history                   = optional(list(string))
      # Only to be refused: Terraform drops a key that isn't declared without a word.
      old_rows = optional(map(number))
    }), {})
  })
  default  = {}
  nullable = false

  validation {
    condition     = contains(range(1, 1001), coalesce(var.settings.ingest.max_messages, 1))
    error_message = "settings.ingest.max_messages must be from 1 to 1000, the most requests that an instance holds."
  }
  validation {
    condition = alltrue([
      for seconds in [var.settings.ingest.max_wait_seconds, var.settings.refresh.min_interval_seconds] :
      seconds == null ? true : seconds > 0 && seconds <= 300
    ])
    error_message = "max_wait_seconds and min_interval_seconds must be above 0 and at most 300."
  }
  validation {
    condition     = alltrue([for seconds in values(var.settings.drain) : seconds == null ? true : seconds > 0 && seconds <= 300])
    error_message = "settings.drain's waits must be above 0 and at most 300 seconds, to end within a run."
  }
  validation {
    condition = alltrue([
      for count in [var.settings.merge.slice_bytes, var.settings.merge.statement_timeout_seconds, var.settings.compact.log_expiry_days] :
      count == null ? true : count >= 1 && count % 1 == 0
    ])
    error_message = "settings.merge.slice_bytes, settings.merge.statement_timeout_seconds and settings.compact.log_expiry_days must be whole numbers above 0."
  }

  validation {
    condition     = coalesce(var.settings.compact.log_expiry_days, 7) >= 7
    error_message = "settings.compact.log_expiry_days must be 7 or more."
  }
  validation {
    condition     = var.settings.merge.old_rows == null
    error_message = "Remove settings.merge.old_rows: state is now exact after every merge, so nothing is deferred."
  }
  validation {
    condition = alltrue([
      for days in try(values(var.settings.merge.retention_days), []) :
      try(days >= 1 && days <= 36500 && days % 1 == 0, false)
    ])
    error_message = "settings.merge.retention_days must be whole numbers of days, from 1 to 36500."
  }
  validation {
    condition = alltrue([
      for name in try(keys(var.settings.merge.retention_days), []) :
      contains(setsubtract(local.document_types, ["userpoint", "userpointparent", "userevent"]), lower(replace(name, "_", "")))
    ])
    error_message = "The keys of settings.merge.retention_days must be document types other than UserPoint, UserPointParent and UserEvent, which follows UserActivity."
  }
  validation {
    condition = alltrue([
      for name in coalesce(var.settings.merge.history, []) :
      contains(setsubtract(local.document_types, ["userpointparent", "useractivity", "userevent"]), lower(replace(name, "_", "")))
    ])
    error_message = "settings.merge.history must name document types other than UserPointParent, UserActivity and UserEvent."
  }
}
