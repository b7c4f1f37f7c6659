import type { Branch, Card } from '../page.ts';
import type { ServiceTones } from './service-tones.ts';
import type { ServiceTraffic } from './traffic.ts';
import { entryOf } from './usage.ts';

/** Several times the built-in catalog. It bounds the page with any other. */
const LISTED_APPLICATIONS = 2000;

export function hierarchyCards(services: readonly ServiceTraffic[], bytes: number, tones: ServiceTones): Card[] {
  const all = services
    .flatMap((own) => [...own.applications].map(([application, usage]) => ({ own, application, usage })))
    .sort((a, b) => b.usage.bytes - a.usage.bytes);
  const listed = all.slice(0, LISTED_APPLICATIONS);

  const branches: Branch[] = [];
  const byPath = new Map<string, Branch>();
  for (const { own, application, usage } of listed) {
    const path = own.service ? [own.service.class, own.name, application ?? own.name] : [own.name];
    let siblings = branches;
    for (const [depth, name] of path.entries()) {
      const branch = entryOf(byPath, path.slice(0, depth + 1).join('/'), () => {
        const created = { name, value: 0, tone: tones.toneOf(own.name), children: [] };
        siblings.push(created);
        return created;
      });
      branch.value += usage.bytes;
      siblings = branch.children;
    }
  }

  return [
    {
      title: 'Classes, services and applications',
      note: 'Area is bytes. Click one to see its flows.',
      isHalf: true,
      figures: [{ kind: 'tree', branches }],
    },
    {
      title: 'Applications',
      note:
        all.length > listed.length
          ? `The largest ${listed.length} of ${all.length}.`
          : 'Click a name to see its flows.',
      isHalf: true,
      figures: [
        {
          kind: 'table',
          columns: [
            { name: 'Service', isLink: true },
            { name: 'Application', isLink: true },
            { name: 'Flows', unit: 'count' },
            { name: 'Bytes', unit: 'bytes' },
            { name: 'Share', unit: 'share' },
            { name: 'DSCP', unit: 'count' },
          ],
          rows: listed.map(({ own, application, usage }) => [
            tones.cell(own.name),
            application,
            usage.flows,
            usage.bytes,
            usage.bytes / bytes,
            own.service?.dscp ?? null,
          ]),
        },
      ],
    },
  ];
}
