import { Controller, Get, Inject } from '@nestjs/common';
import { Topics } from '@tocsin/journal';
import { asyncApiDocument } from '@tocsin/public-topics';

@Controller()
export class AsyncApiController {
  private document: object | undefined;

  constructor(@Inject(Topics) private readonly topics: Topics) {}

  @Get('asyncapi.json')
  asyncApi(): object {
    return (this.document ??= asyncApiDocument(this.topics));
  }
}
