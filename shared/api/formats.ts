// What the command and the console need to print results and name dialects. It is no part of the library.
export { cellJson, rowJson } from "../connectors/warehouse/cell-json.js";
export { DIALECT_NAMES } from "../connectors/warehouse/registry.js";
export { describePlace } from "../model/messages/message.js";
