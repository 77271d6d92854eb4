import { afterAll } from "vitest";
import { stopAll } from "./per-file.js";

afterAll(stopAll);
