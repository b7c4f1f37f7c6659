export { Explainer, type Explanation, type LevelExplanation } from './explainer.ts';
export { ExplainingRuleSet, type RuleExplanation } from './explaining-rule-set.ts';
export { flowFilter } from './flow-filter.ts';
