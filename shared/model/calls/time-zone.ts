// The zone that a user names for a file's times: one of IANA's, or a fixed offset.
import { DAY_MS, toMicros } from "../../base/time.js";

const OFFSET = /^([+-])([01]\d):?([0-5]\d)(?::([0-5]\d))?$/;
const formats = new Map<string, Intl.DateTimeFormat>();

/** Throws a RangeError for a zone that doesn't exist. */
function offsetText(zone: string, millis: number): string {
  if (OFFSET.test(zone)) return zone;
  const format =
    formats.get(zone) ?? new Intl.DateTimeFormat("en", { timeZone: zone, timeZoneName: "longOffset" });
  formats.set(zone, format);
  return format.format(millis).replace(/^.*GMT/, "");
}

/** How many milliseconds the zone's clocks are ahead of UTC at that instant. */
function offsetAt(zone: string, millis: number): number {
  const [, sign, hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(offsetText(zone, millis)) ?? [];
  return (sign === "-" ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}

export function isTimeZone(zone: string): boolean {
  try {
    offsetText(zone, 0);
    return true;
  } catch {
    return false;
  }
}

/**
 * The instant at which the zone's clocks showed `wall`, which is given as if it were UTC. In the hour that
 * a change of clocks repeats or skips, the offset from before the change applies.
 */
export function instantIn(zone: string, wall: bigint): bigint {
  const millis = Number(wall / 1000n);
  const [before, after] = [offsetAt(zone, millis - DAY_MS), offsetAt(zone, millis + DAY_MS)];
  const fits = (offset: number): boolean => offsetAt(zone, millis - offset) === offset;
  return wall - toMicros(before !== after && !fits(before) && fits(after) ? after : before);
}
