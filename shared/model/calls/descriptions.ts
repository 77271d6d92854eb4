// What the warehouse and dbt say of an event table.

export const EVENT_DESCRIPTION = "A tracking call.";

export const EVENT_COLUMN_DESCRIPTIONS: Readonly<Record<string, string>> = {
  id: "The messageId of the call, or a generated UUID.",
  workspace_id: "The workspace, from the configuration.",
  write_key_id: "The id of the source that sent it.",
  write_key_name: "The name of the source that sent it.",
  user_id: "The id of a known user.",
  anonymous_id: "The id that the SDK gave the browser or device.",
  event: "The name of the event, or else of a custom type of call.",
  properties: "The properties of the call, as JSON.",
  traits: "The traits of the user or group, as JSON.",
  context: "The context of the call and of its batch, as JSON.",
  timestamp: "When it happened, in UTC.",
  received_at: "When martsync received it, in UTC.",
  sent_at: "When the SDK sent it, by its own clock, in UTC.",
  group_id: "The group.",
  name: "The name of the page or screen.",
  category: "The category of the page or screen.",
  server_ip: "The address that the request came from.",
  consent_string: "The consent string that came with the call.",
  us_privacy: "The US privacy string that came with the call.",
  consent_categories: "Whether each category of consent was granted, as JSON.",
};
