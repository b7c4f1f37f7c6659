import ts from 'typescript';

/** What instrumenting one file gave: its branches' numbers, and the constants that its code compares with. */
export interface InstrumentedFile {
  firstBranch: number;
  endBranch: number;
  literals: (string | number)[];
}

const LOGICAL_OPERATORS = new Set([
  ts.SyntaxKind.AmpersandAmpersandToken,
  ts.SyntaxKind.BarBarToken,
  ts.SyntaxKind.QuestionQuestionToken,
]);
const MAX_LITERAL_LENGTH = 16;

/** Makes each branch of a TypeScript file call `reachBranch` with its number. Lines keep their numbers. */
export function instrument(source: string, firstBranch: number): InstrumentedFile & { code: string } {
  const file = ts.createSourceFile('source.ts', source, ts.ScriptTarget.Latest, true);
  const literals: (string | number)[] = [];
  const parts: string[] = [];
  let copiedTo = 0;
  let endBranch = firstBranch;
  const insert = (at: number, text: string): void => {
    parts.push(source.slice(copiedTo, at), text);
    copiedTo = at;
  };
  const visit = (node: ts.Node): void => {
    if (ts.isImportDeclaration(node)) return;
    if (ts.isNumericLiteral(node)) literals.push(Number(node.text));
    if (ts.isStringLiteral(node) && node.text.length <= MAX_LITERAL_LENGTH) literals.push(node.text);
    const isBranch = startsBranch(node);
    const isWrapped = isBranch && !ts.isBlock(node);
    const [open, separator, close] = ts.isExpression(node) ? '(,)' : '{;}';
    if (isBranch) insert(node.getStart() + (isWrapped ? 0 : 1), isWrapped ? open : '');
    if (isBranch) insert(copiedTo, `reachBranch(${endBranch++})${separator}`);
    node.forEachChild(visit);
    if (isWrapped) insert(node.end, close);
  };
  file.forEachChild(visit);
  return { code: parts.join('') + source.slice(copiedTo), firstBranch, endBranch, literals };
}

function startsBranch(node: ts.Node): boolean {
  const { parent } = node;
  if (ts.isIfStatement(parent)) return node !== parent.expression;
  if (ts.isIterationStatement(parent, false)) return node === parent.statement;
  if (ts.isConditionalExpression(parent)) return node === parent.whenTrue || node === parent.whenFalse;
  if (ts.isBinaryExpression(parent)) return LOGICAL_OPERATORS.has(parent.operatorToken.kind) && node === parent.right;
  if (ts.isCaseOrDefaultClause(parent)) return node === parent.statements[0];
  if (ts.isCatchClause(parent)) return node === parent.block;
  return ts.isFunctionLike(parent) && 'body' in parent && node === parent.body;
}
