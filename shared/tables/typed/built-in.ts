// The vendor's own properties of activities and events, as typed views.
import type { Declaration, TypedColumn, ValueType } from "../../runtime/config/views.js";

function column(path: string, type: ValueType, description: string): TypedColumn {
  return { path: [path], type, description };
}

const text = (path: string, description: string): TypedColumn => column(path, "string", description);

function occurredAt(what: string): TypedColumn {
  const description = `When the ${what} happened, in UTC. Group by this, since ts is when the platform last wrote it.`;
  return column("$ts", "timestamp", description);
}

const OF_AN_ORDER = {
  occurred_at: occurredAt("event"),
  transaction_id: text("$properties.$transaction_id", "The order's id."),
  currency: text("$properties.$currency", "The currency of its prices."),
};

export const BUILT_IN_VIEWS: Readonly<Record<string, Declaration>> = {
  user_activity_detail: {
    from: "user_activity",
    description: "An activity, with its own time, origin and location as columns.",
    columns: {
      occurred_at: occurredAt("activity"),
      type: text("$type", "The kind of activity, such as SITE_VISIT."),
      session_status: text("$session_status", "Whether its session is open, or how it was closed."),
      session_duration: column("$session_duration", "integer", "The length of its session."),
      site_id: text("$site_id", "The site."),
      app_id: text("$app_id", "The app."),
      channel: text("$origin.$channel", "The marketing channel that led to it."),
      source: text("$origin.$source", "The source that led to it."),
      campaign_id: text("$origin.$campaign_id", "The campaign that led to it."),
      campaign_name: text("$origin.$campaign_name", "That campaign's name."),
      referral_path: text("$origin.$referral_path", "The page that led to it."),
      country: text("$location.$country", "The country."),
      region: text("$location.$region", "The region."),
      city: text("$location.$city", "The city."),
      zip_code: text("$location.$zip_code", "The postal code."),
    },
  },
  user_event_detail: {
    from: "user_event",
    description: "An event, with its own time, page and order as columns.",
    columns: {
      ...OF_AN_ORDER,
      url: text("$properties.$url", "The page."),
      referrer: text("$properties.$referrer", "The page before it."),
    },
  },
  user_event_item: {
    from: "user_event",
    each: "$properties.$items",
    description: "An item of an event, such as a line of an order.",
    columns: {
      ...Object.fromEntries(
        Object.entries(OF_AN_ORDER).map(([name, column]) => [name, { ...column, ofRow: true }]),
      ),
      item_id: text("$id", "The product's id."),
      item_name: text("$name", "The product's name."),
      price: column("$price", "decimal", "The price of one."),
      quantity: column("$qty", "decimal", "How many, or how much."),
      brand: text("$brand", "The product's brand."),
      ...Object.fromEntries(
        [1, 2, 3, 4].map((level) => [
          `category${level}`,
          text(`$category${level}`, `Its category at level ${level}.`),
        ]),
      ),
    },
  },
};
