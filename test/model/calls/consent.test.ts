import { Base64Url } from "@iabtechlabtcf/core";
import { expect, test } from "vitest";
import { createEventDecoder } from "../../../shared/ingest/events/decoder.js";
import { eventsSettings } from "../../../shared/model/calls/settings.js";
import { call, collected, WEB } from "../../support/calls.js";

const decode = createEventDecoder(eventsSettings.parse({ sources: [WEB] }));
const recordOf = (fields: object, context?: object) =>
  decode(collected({ context, batch: [call("1", fields)] }))[0].record;
const categoriesOf = (fields: object, batchContext?: object) =>
  JSON.parse(recordOf(fields, batchContext).consent_categories as string);

const bits = (value: number, width: number) => value.toString(2).padStart(width, "0");

/** A core segment, field by field as the TCF's specification lays it out. */
function tcString(purposes: number[], vendorConsents = bits(0, 17)) {
  const created = bits(17_700_000_000, 36);
  const [cmp, english, france] = [bits(7, 12) + bits(1, 12) + bits(1, 6), "000100001101", "000101010001"];
  const consents = Array.from({ length: 24 }, (_, n) => Number(purposes.includes(n + 1))).join("");
  const legitimateInterests = "1".repeat(24);
  const head = `${bits(2, 6)}${created}${created}${cmp}${english}${bits(90, 12)}${bits(5, 6)}10${bits(0, 12)}`;
  return Base64Url.encode(
    `${head}${consents}${legitimateInterests}0${france}${vendorConsents}${bits(0, 29)}`,
  );
}

test.each([
  [[true, "true", "granted", " Granted", 1], true],
  [[false, "false", "denied", 0, "yes", "", 2, null, {}, [true]], false],
])("each of %j is %s", (values, ads) => {
  for (const value of values) {
    expect(categoriesOf({ context: { consent: { ads: value } } })).toEqual({ ads });
    expect(categoriesOf({ context: { consent: { categoryPreferences: { ads: value } } } })).toEqual({ ads });
  }
});

test.each([
  [{ consent: { version: 1, usPrivacy: "1YNN", consentPreferences: { " Ads": true } } }, { Ads: true }],
  [
    { consentManagement: { allowedConsentIds: ["a ", "b", "", 4], deniedConsentIds: [" b"] } },
    { a: true, b: false, 4: true },
  ],
  [{ consent_management: { allowed_consent_ids: { a: "Ads", b: false } } }, { a: true, b: false }],
  [
    { allowedConsentIds: ["a"], deniedConsentIds: ["b"] },
    { a: true, b: false },
  ],
  [{ consent: { a: true }, consentManagement: { deniedConsentIds: ["a"] } }, { a: false }],
  [{ consent: { a: false }, consentManagement: { allowedConsentIds: ["a"] } }, { a: false }],
  [{ consent: { a: false, categoryPreferences: { a: true } } }, { a: false }],
  [{ consent: { consentString: "our-own" } }, null],
  [{ consent: "yes" }, null],
])("the context %j gives %j", (context, categories) => {
  expect(categoriesOf({ context })).toEqual(categories);
});

const [yes, no] = [true, false].map((ads) => ({ consent: { ads } }));

test.each([
  [
    "a call's refusal over its batch",
    { context: { consentManagement: { deniedConsentIds: ["ads"] } } },
    yes,
    false,
  ],
  [
    "a call's grant over its batch",
    { context: { consentManagement: { allowedConsentIds: ["ads"] } } },
    no,
    true,
  ],
  ["a context's refusal over traits", { context: { consent: { ads: "denied" }, traits: yes } }, {}, false],
  ["a context's grant over traits", { context: yes, traits: no }, {}, true],
  ["a call's traits over its batch's", { traits: yes }, { traits: no }, true],
  ["a refusal in a call's traits over its batch", { traits: no }, yes, false],
  ["a batch's refusal over a call's traits", { traits: yes }, no, false],
  ["a refusal in either copy of the traits", { traits: yes, context: { traits: no } }, {}, false],
  ["empty preferences over the batch", { context: { consent: { categoryPreferences: {} } } }, yes, false],
  ["an unreadable consent over the batch", { context: { consent: "denied" } }, yes, false],
  [
    "an unreadable list over the batch",
    { context: { consentManagement: { deniedConsentIds: "ads" } } },
    yes,
    false,
  ],
  ["the batch over a call that says nothing", { context: { consent: [] } }, yes, true],
])("what holds is %s", (_, fields, batchContext, ads) => {
  expect(categoriesOf(fields, batchContext)).toEqual({ ads });
});

test("each category is settled on its own", () => {
  const fields = {
    context: { consent: { a: false } },
    traits: { consent: { a: true, c: true, usPrivacy: "1YNN" } },
  };
  expect(recordOf(fields, { consent: { a: true, b: true } })).toMatchObject({
    consent_categories: '{"a":false,"b":true,"c":true}',
    us_privacy: "1YNN",
  });
});

test("a TCF string gives its purposes' consents, and not their legitimate interests", () => {
  const consentString = `${tcString([1, 3, 11, 12])}.YAAAAAAAAAAA`;
  const fields = { context: { consent: { consentString, tcf_3: false } } };
  const purposes = Array.from({ length: 11 }, (_, n) => [`tcf_${n + 1}`, n === 0 || n === 10]);
  expect(categoriesOf(fields)).toEqual(Object.fromEntries(purposes));
  expect(recordOf(fields).consent_string).toBe(consentString);
});

test("a call's unreadable string refuses the purposes of its batch's", () => {
  const batch = { consent: { consentString: tcString([1]), ads: true } };
  const cut = { context: { consent: { consentString: tcString([1]).slice(0, 30) } } };
  expect(categoriesOf(cut, batch)).toMatchObject({ tcf_1: false, ads: true });
});

test("a TCF string's vendors are not expanded", () => {
  const everyVendor = `1${bits(1, 16)}${bits(65_535, 16)}`;
  const consentString = tcString([2], `${bits(65_535, 16)}1${bits(4095, 12)}${everyVendor.repeat(4095)}`);
  expect(categoriesOf({ context: { consent: { consentString } } })).toMatchObject({
    tcf_1: false,
    tcf_2: true,
  });
});
