import { Api } from "./api.js";
import { REAL_TIME } from "./pacing.js";
import type { BigQuerySettings } from "./settings.js";

interface Dataset {
  readonly access?: readonly {
    readonly dataset?: { readonly dataset: { projectId: string; datasetId: string } };
  }[];
}

/** Whether the public dataset's views may read the internal dataset. Undefined if BigQuery doesn't show its access list. */
export async function areViewsAuthorised(settings: BigQuerySettings): Promise<boolean | undefined> {
  const { access } = await new Api(settings, REAL_TIME).get<Dataset>(`datasets/${settings.internal_dataset}`);
  return access?.some(
    ({ dataset: entry }) =>
      entry?.dataset.projectId === settings.project_id && entry.dataset.datasetId === settings.dataset,
  );
}
