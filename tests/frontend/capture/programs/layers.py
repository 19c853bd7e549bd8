"""A convolution, a softmax, a layer norm and a transpose, for trying the tracer on PyTorch."""

import torch


def main() -> None:
    torch.manual_seed(0)
    images = torch.randn(4, 16, 32, 32).cuda()
    weights = torch.randn(32, 16, 3, 3).cuda()
    features = torch.nn.functional.conv2d(images, weights, padding=1).flatten(2)
    features = torch.softmax(features, dim=-1)
    features = torch.nn.functional.layer_norm(features, features.shape[-1:])
    features = features.transpose(1, 2).contiguous()
    print(f"{features.cpu().square().mean().item():.4f}")


if __name__ == "__main__":
    main()
