import { Component, type ReactNode } from 'react';
import { messageOf } from '../api/client';
import { Empty } from '../components/states';

interface State {
  readonly message: string | null;
}

/** A page that throws leaves a message and the navigation, where React would leave nothing. */
export class CrashGuard extends Component<{ readonly children: ReactNode }, State> {
  override state: State = { message: null };

  static getDerivedStateFromError(error: unknown): State {
    return { message: messageOf(error) };
  }

  override render(): ReactNode {
    const { message } = this.state;
    if (message === null) return this.props.children;
    return (
      <div role="alert">
        <Empty title="This page could not be shown">{message}</Empty>
      </div>
    );
  }
}
