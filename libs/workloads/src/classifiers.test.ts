/* eslint-disable @typescript-eslint/no-misused-spread, @typescript-eslint/no-unsafe-class-instance-assignment --
   The Kubernetes client declares plain data as classes. */
import { FlowsieveError } from '@flowsieve/errors';
import type { KubernetesObject, V1Deployment, V1PodTemplate } from '@kubernetes/client-node';
import { expect, test } from 'vitest';
import { Classifiers } from './classifiers.ts';
import type { Kind } from './namespace.ts';
import { POD_TEMPLATE, SCALED_OBJECT, type ScaledObject } from './objects.ts';

const MINUTE = 60_000;

/** The API server's part is played by a map. The cluster suite runs against the real one. */
function setUp(isAutoscaled = false) {
  const objects = new Map<string, KubernetesObject>();
  let version = 0;
  const keyOf = ({ kind, metadata }: KubernetesObject) => `${String(kind)}/${String(metadata?.name)}`;
  const world = { services: ['calls', 'chat'], isCurrent: true, refused: '', lag: () => Promise.resolve(0) };
  const store = <Stored extends KubernetesObject>(object: Stored) => {
    if (keyOf(object) === world.refused) return Promise.reject(new FlowsieveError('unavailable', 'over quota'));
    const metadata = { uid: `uid-${keyOf(object)}`, ...object.metadata, resourceVersion: String(++version) };
    objects.set(keyOf(object), structuredClone({ ...object, metadata }));
    return Promise.resolve({ ...object, metadata });
  };
  const setImage = (image: string) =>
    store<V1PodTemplate>({
      ...POD_TEMPLATE,
      metadata: { name: 'app' },
      template: {
        metadata: { labels: { part: 'app' } },
        spec: { containers: [{ name: 'app', image, args: ['serve'] }] },
      },
    });
  void setImage('one');
  void store<ScaledObject>({
    ...SCALED_OBJECT,
    metadata: { name: 'app' },
    spec: { scaleTargetRef: { name: 'app' }, triggers: [{ metadata: { topic: 'unknown', lagThreshold: '50' } }] },
  });
  const changes: string[] = [];
  const classifiers = new Classifiers({
    namespace: {
      read: ({ kind }: Kind, name: string) => Promise.resolve(structuredClone(objects.get(`${kind}/${name}`)) as never),
      list: ({ kind }: Kind) =>
        Promise.resolve(
          structuredClone([...objects.values()].filter((each) => each.kind === kind && each.metadata?.labels)) as never,
        ),
      create: store,
      replace: store,
      delete: (object) => Promise.resolve(void objects.delete(keyOf(object))),
    },
    template: 'app',
    isAutoscaled,
    replicasOf: (service) => (service === 'calls' ? 3 : 1),
    subscriptionOf: (service) => ({ topic: `topic.${service}`, group: `group.${service}` }),
    wanted: () => world,
    lag: () => world.lag(),
    onChange: (action, object) => changes.push(`${action} ${keyOf(object)}`),
  });
  const specOf = (service: string) => (objects.get(`Deployment/app-${service}`) as Required<V1Deployment>).spec;
  return { classifiers, objects, world, setImage, specOf, takeChanges: () => changes.splice(0) };
}

async function withChatUnwanted() {
  const setting = setUp();
  await setting.classifiers.ensure();
  setting.world.services = ['calls'];
  await setting.classifiers.retire(0);
  setting.takeChanges();
  return setting;
}

test('creates a Deployment for each service, owned by the template, and then changes nothing', async () => {
  const { classifiers, objects, specOf, takeChanges } = setUp();
  await classifiers.ensure();
  await classifiers.ensure();
  expect(takeChanges()).toEqual(['create Deployment/app-calls', 'create Deployment/app-chat']);
  expect(specOf('calls')).toMatchObject({
    replicas: 3,
    template: { spec: { containers: [{ args: ['serve', '--service=calls'] }] } },
  });
  expect(objects.get('Deployment/app-chat')?.metadata?.ownerReferences).toEqual([
    { ...POD_TEMPLATE, name: 'app', uid: 'uid-PodTemplate/app' },
  ]);
});

test('undoes changed and added fields, but not a rolling restart', async () => {
  const { classifiers, specOf } = setUp();
  await classifiers.ensure();
  Object.assign(specOf('chat').template.metadata ?? {}, {
    annotations: { 'kubectl.kubernetes.io/restartedAt': 'noon' },
  });
  const before = structuredClone(specOf('chat'));
  Object.assign(specOf('chat'), { replicas: 0, paused: true });
  Object.assign(specOf('chat').template.spec ?? {}, { nodeName: 'elsewhere' });
  await classifiers.ensure();
  expect(specOf('chat')).toEqual(before);
});

test('a refused service does not hold up the others', async () => {
  const { classifiers, world, takeChanges } = setUp();
  world.refused = 'Deployment/app-calls';
  await expect(classifiers.ensure()).rejects.toThrow('over quota');
  expect(takeChanges()).toEqual(['create Deployment/app-chat']);
});

test('with KEDA, each Deployment scales on its own topic and keeps the replicas that KEDA gave it', async () => {
  const { classifiers, objects, specOf } = setUp(true);
  await classifiers.ensure();
  specOf('chat').replicas = 5;
  await classifiers.ensure();
  expect(specOf('chat').replicas).toBe(5);
  expect(objects.get('ScaledObject/app-chat')).toMatchObject({
    metadata: { ownerReferences: [{ kind: 'Deployment', name: 'app-chat' }] },
    spec: {
      scaleTargetRef: { name: 'app-chat' },
      triggers: [{ metadata: { topic: 'topic.chat', consumerGroup: 'group.chat', lagThreshold: '50' } }],
    },
  });
});

test('deletes only after the change has settled and the topic is drained, and upgrades until then', async () => {
  const { classifiers, world, setImage, takeChanges } = await withChatUnwanted();
  await classifiers.retire(1000);
  world.lag = () => Promise.resolve(1);
  await classifiers.retire(MINUTE);
  await setImage('two');
  await classifiers.ensure();
  expect(takeChanges()).toEqual(['repair Deployment/app-calls', 'repair Deployment/app-chat']);
  expect(classifiers.counts).toEqual({ wanted: 1, available: 0, draining: 1 });
  world.lag = () => Promise.resolve(0);
  await classifiers.retire(MINUTE);
  expect(takeChanges()).toEqual(['delete Deployment/app-chat']);
});

test('deletes nothing while Kafka or the catalog is out of reach', async () => {
  const { classifiers, world, takeChanges } = await withChatUnwanted();
  world.lag = () => Promise.reject(new Error('no broker'));
  await expect(classifiers.retire(MINUTE)).rejects.toThrow('no broker');
  world.lag = () => {
    world.isCurrent = false;
    return Promise.resolve(0);
  };
  await classifiers.retire(MINUTE);
  await classifiers.retire(9 * MINUTE);
  expect(takeChanges()).toEqual([]);
});
