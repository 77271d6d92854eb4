import { addFields } from "../commands/fields.js";
import { addVerify } from "../commands/verify.js";

export const CHECKS_COMMANDS = [addVerify, addFields];
