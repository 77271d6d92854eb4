import { addIngest } from "../commands/ingest.js";
import { addRun } from "../commands/run.js";
import { addSchema } from "../commands/schema.js";

export const INGEST_COMMANDS = [addRun, addIngest, addSchema];
