import { fragment, joined, type Sql } from "../../../base/sql.js";
import type { Computation } from "../declaration.js";
import { declareDocument } from "../declaration.js";
import { long, nullable, registryType, string, timestamp } from "../fields.js";
import { formatTechnicalId, parseTechnicalId, type Spelling, spellings } from "../values/technical-ids.js";
import { userDevicePoint } from "./user-device-point.js";

/** `formatTechnicalId` in SQL. */
const prefixedForm: Computation = (field, dialect, prefixes) => {
  const [value, registryId] = [field("user_device_technical_id_value"), field("registry_id")];
  const condition = ({ prefix, sign }: Spelling): Sql =>
    ({
      kept_prefix: fragment` AND SUBSTR(${value}, 1, ${prefix.length + 1}) = ${dialect.string(`${prefix}:`)}`,
      registry: fragment` AND ${registryId} <> 0`,
      integer: fragment` AND TRANSLATE(${value}, '-0123456789', '') = ''`,
      leading_digit: fragment` AND SUBSTR(${value}, 1, 1) BETWEEN '0' AND '9'`,
      none: fragment``,
    })[sign];
  const start = ({ prefix, sign, registry }: Spelling): Sql =>
    sign === "kept_prefix"
      ? fragment`''`
      : fragment`${dialect.string(`${prefix}:`)}${registry ? fragment` || ${dialect.text(registryId)} || ':'` : ""}`;
  const cases = [...spellings(prefixes)].flatMap(([type, ofType]) =>
    ofType.map(
      (spelling) =>
        fragment`WHEN ${field("registry_type")} = ${dialect.string(type)}${condition(spelling)} THEN ${start(spelling)}`,
    ),
  );
  return fragment`(CASE ${joined(cases, " ")} END) || ${value}`;
};

export const userDeviceTechnicalId = declareDocument({
  docType: "UserDeviceTechnicalId",
  table: "user_device_technical_id",
  fields: {
    user_device_point_id: long,
    expiration_ts: nullable(timestamp),
    registry_type: registryType,
    registry_id: long,
    user_device_technical_id_value: string,
    last_seen_ts: timestamp,
  },
  key: ["user_device_point_id", "registry_type", "registry_id", "user_device_technical_id_value"],
  state: [
    { name: "user_device_technical_id", field: "user_device_technical_id_value", compute: prefixedForm },
    "registry_type",
    "registry_id",
    { name: "id", field: "user_device_technical_id_value" },
    "user_device_point_id",
    "last_seen_ts",
    "expiration_ts",
  ],
  clusterBy: "registry_id",
  owner: userDevicePoint,
  map: ({ ts, op, user_point_id, id, value, prefixes }) => {
    const devicePoint = id.devicePoint();
    const technicalId = parseTechnicalId(String(id.rest("user_device_technical_id")), prefixes);
    return {
      ts,
      op,
      user_point_id,
      user_device_point_id: devicePoint,
      expiration_ts: value.expiry() ?? null,
      registry_type: technicalId.registryType,
      registry_id: technicalId.registryId,
      user_device_technical_id_value: technicalId.value,
      last_seen_ts: value.time("$last_seen_ts"),
    };
  },
  unmap: (record, prefixes) => {
    const { registry_type: registryType, registry_id: registryId } = record;
    const id = { registryType, registryId, value: record.user_device_technical_id_value };
    return { id: ["udp", record.user_device_point_id, formatTechnicalId(id, prefixes)] };
  },
});
