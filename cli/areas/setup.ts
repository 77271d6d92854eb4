import { addDoctor } from "../commands/doctor.js";
import { addEstimate } from "../commands/estimate.js";
import { addInit } from "../commands/init.js";

export const SETUP_COMMANDS = [addEstimate, addInit, addDoctor];
