import assert from 'node:assert';

export interface QueueNode<Item> {
  readonly item: Item;
  ahead: QueueNode<Item> | undefined;
  behind: QueueNode<Item> | undefined;
}

/** First in, first out, and any item can leave in constant time. */
export class LinkedQueue<Item> {
  private front: QueueNode<Item> | undefined;
  private back: QueueNode<Item> | undefined;

  get first(): Item | undefined {
    return this.front?.item;
  }

  *[Symbol.iterator](): Iterator<Item> {
    for (let node = this.front; node !== undefined; node = node.behind) yield node.item;
  }

  find(matches: (item: Item) => boolean): Item | undefined {
    let node = this.front;
    while (node !== undefined && !matches(node.item)) node = node.behind;
    return node?.item;
  }

  join(item: Item): QueueNode<Item> {
    const node: QueueNode<Item> = { item, ahead: this.back, behind: undefined };
    if (this.back === undefined) this.front = node;
    else this.back.behind = node;
    this.back = node;
    return node;
  }

  leave(node: QueueNode<Item>): void {
    const { ahead, behind } = node;
    assert((ahead ? ahead.behind : this.front) === node, 'Expected a node that is in the queue');
    if (ahead === undefined) this.front = behind;
    else ahead.behind = behind;
    if (behind === undefined) this.back = ahead;
    else behind.ahead = ahead;
  }
}
