# Of no fixed type, since a column's path is one path or a list of them.
variable "views" {
  description = "Typed views, as in the configuration: by name, each with from, columns, and optionally events and each."
  type        = any
  default     = {}
  nullable    = false

  validation {
    condition = try(alltrue([
      for name, view in var.views :
      can(regex("^[a-z][a-z0-9_]{0,127}$", name)) &&
      length(setsubtract(keys(view), ["from", "events", "each", "columns"])) == 0 &&
      length(keys(view.columns)) >= 1 && length(keys(view.columns)) <= 100
    ]), false)
    error_message = "Each of views needs a name of lower-case letters, digits and _, from, and 1 to 100 columns. It may have events and each, and no other key."
  }
  validation {
    condition = try(alltrue([
      for name, view in var.views :
      can(regex("^(user_(profile|agent|computed_field|ml_function)(_history)?|user_activity|user_event|\\w+\\.\\w+)$", view.from)) &&
      !contains(local.reserved_schemas, lower(split(".", view.from)[0]))
    ]), false)
    error_message = "A view's from must be a state or history table that has data, or an event table with its schema."
  }
  validation {
    condition = try(alltrue([
      for name, view in var.views : strcontains(view.from, ".") ? !contains([split(".", view.from)[1], "tracks", "identifies", "pages", "screens", "groups", "alias"], name) : (
        !can(regex("^martsync_|_log$|^user_(identity|segment_daily|activity_detail|event_detail|event_item)$", name)) &&
        !(startswith(name, "user_") && contains(local.document_types, replace(replace(name, "/_(live|history)$/", ""), "_", "")))
      )
    ]), false)
    error_message = "A view can't have the name of one of martsync's own tables or views."
  }
  validation {
    condition = try(alltrue([
      for view in values(var.views) : !contains(keys(view), "events") ? true :
      length(concat(view.events)) > 0 && (view.from == "user_event" || strcontains(view.from, "."))
    ]), false)
    error_message = "A view's events must be a list of names, and its from an event table or user_event."
  }
  validation {
    condition = try(alltrue(flatten([
      for view in values(var.views) : [
        for name, column in view.columns :
        can(regex("^[A-Za-z]\\w{0,127}$", name)) && keys(column) == ["path", "type"] &&
        contains(["string", "integer", "decimal", "float", "boolean", "timestamp", "json"], column.type) &&
        contains(range(1, 6), length(flatten([column.path]))) &&
        !contains(strcontains(view.from, ".") ?
          ["id", "event", "timestamp", "received_at", "sent_at", "properties", "traits", "context", "consent_categories"] :
          ["user_point_id", "data", "ts", "partition_date", "valid_from", "valid_to", "event_name"],
        lower(name))
      ]
    ])), false)
    error_message = "Each column of a view needs a name of letters, digits and _ that is none of its source's ids, times or JSON columns; a path, or up to five; and a type: string, integer, decimal, float, boolean, timestamp or json."
  }
  validation {
    condition = try(alltrue(flatten([
      for view in values(var.views) : [
        [
          for path in flatten([try(view.each, []), [for column in values(view.columns) : column.path]]) :
          path == "." ? can(view.each) : alltrue([for key in split(".", path) : can(regex("^[^\"\\\\*?\\[\\]\\p{Cc}]+$", key)) && can(regex("\\D", key))])
        ],
        [
          for path in try([view.each], flatten([for column in values(view.columns) : column.path])) :
          !strcontains(view.from, ".") || can(regex("^(properties|traits|context|consent_categories)(\\.|$)", path))
        ],
      ]
    ])), false)
    error_message = "A path in views must be keys joined by dots. A key can't be empty, be only digits, or hold \" \\ * ? [ or ]. On an event table it starts at properties, traits, context or consent_categories."
  }
}
