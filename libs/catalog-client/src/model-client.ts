import { decodeModelSet, encodeModelSet, type ModelSet, type RepresentationName } from '@flowsieve/models';
import { type DownloadModelsResponse, ModelServiceService, type ModelVersion } from '@flowsieve/proto/models';
import type { Calls, RpcClient } from '@flowsieve/rpc';

/** The whole set, the service model alone, or one service's application model alone. */
export type ModelPart = 'all' | 'service' | { application: string };

/** The model registry. A call that names a version which is no longer the promoted one fails with `conflict`. */
export class ModelClient {
  private readonly calls: Calls<ModelServiceService>;

  constructor(client: RpcClient) {
    this.calls = client.calls(ModelServiceService);
  }

  /** Stores a set without promoting it. */
  async upload(models: ModelSet, note = ''): Promise<ModelVersion> {
    return summaryOf(await this.calls.uploadModels({ ...encodeModelSet(models), note }));
  }

  /** The default is the promoted version. */
  async download(version = 0): Promise<{ summary: ModelVersion; models: ModelSet }> {
    const response = await this.calls.downloadModels({ version });
    return { summary: summaryOf(response), models: decodeDownload(response) };
  }

  /** The newest first. */
  list(): Promise<{ versions: ModelVersion[]; promotedVersion: number }> {
    return this.calls.listModels({});
  }

  async promote(version: number, expectedVersion?: number): Promise<ModelVersion> {
    return summaryOf(await this.calls.promoteModels({ version, expectedVersion }));
  }

  /** Returns the version that is promoted afterwards. */
  async rollBack(expectedVersion?: number): Promise<ModelVersion> {
    return summaryOf(await this.calls.rollBackModels({ expectedVersion }));
  }
}

export function decodePart(response: DownloadModelsResponse, part: ModelPart): Omit<ModelSet, 'service'> {
  if (typeof part === 'string') return decodeDownload(response);
  const representation = summaryOf(response).representation as RepresentationName;
  const hasModel = response.manifest.length > 0;
  return {
    representation,
    applications: new Map(hasModel ? [[part.application, decodeDownload(response).service]] : []),
  };
}

function decodeDownload({ manifest, weights }: DownloadModelsResponse): ModelSet {
  return decodeModelSet({ manifest: Buffer.from(manifest), weights: Buffer.from(weights) });
}

/** Protobuf makes every message field optional, but the registry always sets this one. */
function summaryOf(response: { models?: ModelVersion }): ModelVersion {
  return response.models as ModelVersion;
}
