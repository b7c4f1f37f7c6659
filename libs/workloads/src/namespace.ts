import { FlowsieveError } from '@flowsieve/errors';
import {
  ApiException,
  createConfiguration,
  KubeConfig,
  type KubernetesObject,
  KubernetesObjectApi,
  type Middleware,
  ServerConfiguration,
  type V1Status,
  Watch,
} from '@kubernetes/client-node';

export interface Kind {
  apiVersion: string;
  kind: string;
}

/** The client has no time-out of its own, and one request that hangs would stop all repairs. */
const REQUEST_MILLISECONDS = 15_000;

/** One Kubernetes namespace, reached with the pod's service account or with KUBECONFIG. */
export class Namespace {
  private readonly name: string;
  private readonly config = new KubeConfig();
  private readonly api: KubernetesObjectApi;

  constructor(name: string) {
    this.name = name;
    if (process.env.KUBECONFIG) this.config.loadFromDefault();
    else if (process.env.KUBERNETES_SERVICE_HOST) this.config.loadFromCluster();
    else throw new FlowsieveError('bad-usage', 'the controller must run in a pod, or with KUBECONFIG set');
    const timeOut: Middleware = {
      pre(request) {
        request.setSignal(AbortSignal.timeout(REQUEST_MILLISECONDS));
        return Promise.resolve(request);
      },
      post: (response) => Promise.resolve(response),
    };
    this.api = new KubernetesObjectApi(
      createConfiguration({
        baseServer: new ServerConfiguration(this.config.getCurrentCluster()?.server ?? '', {}),
        authMethods: { default: this.config },
        promiseMiddleware: [timeOut],
      }),
    );
  }

  read<Found extends KubernetesObject>(kind: Kind, name: string): Promise<Found> {
    return naming(
      `read ${kind.kind} ${name}`,
      this.api.read<Found>({ ...kind, metadata: { name, namespace: this.name } }),
    );
  }

  async list<Found extends KubernetesObject>({ apiVersion, kind }: Kind, labels: string): Promise<Found[]> {
    const unset = undefined;
    const listing = this.api.list<Found>(apiVersion, kind, this.name, unset, unset, unset, unset, labels);
    return (await naming(`list ${kind}s`, listing)).items.map((item) => ({ ...item, apiVersion, kind }));
  }

  create<Created extends KubernetesObject>(object: Created): Promise<Created> {
    // eslint-disable-next-line @typescript-eslint/no-misused-spread -- The client declares plain data as classes.
    const placed = { ...object, metadata: { ...object.metadata, namespace: this.name } };
    return naming(`create ${describe(object)}`, this.api.create(placed));
  }

  /** Fails if someone has changed the object since it was read. */
  replace<Replaced extends KubernetesObject>(object: Replaced): Promise<Replaced> {
    return naming(`replace ${describe(object)}`, this.api.replace(object));
  }

  async delete(object: KubernetesObject): Promise<void> {
    await naming(`delete ${describe(object)}`, this.api.delete(object));
  }

  /** Resolves when the server ends the watch, as it does now and then, or when `signal` aborts. */
  watchDeployments(labelSelector: string, onChange: () => void, signal: AbortSignal): Promise<void> {
    const path = `/apis/apps/v1/namespaces/${this.name}/deployments`;
    const ended = new AbortController();
    const watching = new Promise<void>((resolve, reject) => {
      const done = (error: Error | null): void => {
        ended.abort();
        if (error && !signal.aborted) reject(error);
        else resolve();
      };
      new Watch(this.config).watch(path, { labelSelector }, onChange, done).then((request) => {
        if (signal.aborted) request.abort();
        signal.addEventListener('abort', request.abort.bind(request), { signal: ended.signal });
      }, reject);
    });
    return naming('watch Deployments', watching);
  }
}

function describe({ kind, metadata }: KubernetesObject): string {
  return `${String(kind)} ${String(metadata?.name)}`;
}

async function naming<Result>(action: string, request: Promise<Result>): Promise<Result> {
  try {
    return await request;
  } catch (error) {
    const body = error instanceof ApiException ? String(error.body) : '';
    const { reason, message } = body.startsWith('{')
      ? (JSON.parse(body) as V1Status)
      : { reason: '', message: (error as Error).message };
    throw new FlowsieveError(
      reason === 'Conflict' ? 'conflict' : 'unavailable',
      `cannot ${action}: ${String(message)}`,
      error,
    );
  }
}
