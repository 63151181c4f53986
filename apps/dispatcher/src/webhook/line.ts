export interface Place<Item> {
  readonly item: Item;
  ahead: Place<Item> | undefined;
  behind: Place<Item> | undefined;
}

/** First in, first out, and any item can leave in constant time. */
export class Line<Item> {
  private front: Place<Item> | undefined;
  private back: Place<Item> | undefined;

  get first(): Item | undefined {
    return this.front?.item;
  }

  find(matches: (item: Item) => boolean): Item | undefined {
    let place = this.front;
    while (place !== undefined && !matches(place.item)) place = place.behind;
    return place?.item;
  }

  join(item: Item): Place<Item> {
    const place: Place<Item> = { item, ahead: this.back, behind: undefined };
    if (this.back === undefined) this.front = place;
    else this.back.behind = place;
    this.back = place;
    return place;
  }

  /** Each place leaves once. */
  leave({ ahead, behind }: Place<Item>): void {
    if (ahead === undefined) this.front = behind;
    else ahead.behind = behind;
    if (behind === undefined) this.back = ahead;
    else behind.ahead = ahead;
  }
}
