import { Global, Module } from '@nestjs/common';
import { DiscoveryModule } from '@nestjs/core';
import { Tocsin } from '../tocsin';
import { ConfigurableModuleClass, MODULE_OPTIONS_TOKEN, type TocsinModuleOptions } from './options';
import { Workers } from './workers';

/** `forRoot` or `forRootAsync` makes `Tocsin` injectable, and the guard and `@TocsinWorker` usable, in every module. */
@Global()
@Module({
  imports: [DiscoveryModule],
  providers: [
    Workers,
    {
      provide: Tocsin,
      inject: [MODULE_OPTIONS_TOKEN],
      useFactory: (options: TocsinModuleOptions) => new Tocsin(options),
    },
  ],
  exports: [Tocsin, MODULE_OPTIONS_TOKEN],
})
export class TocsinModule extends ConfigurableModuleClass {}
