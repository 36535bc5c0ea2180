"""The segmenter: a small U-Net. estimation/shadows/segmenter_network.h runs it, and describes its outputs."""
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

LARGEST_WEIGHT = 8  # That the estimator's fixed point holds.

# Rows turn the six logarithms (the frame's blue, green and red, then the background's) into features of
# about unit size: the change of brightness and of two hues, then the brightness and hue of each picture.
FEATURES = torch.tensor([
    [2 / 3, 2 / 3, 2 / 3, -2 / 3, -2 / 3, -2 / 3],
    [6, 0, -6, -6, 0, 6],
    [-3, 6, -3, 3, -6, 3],
    [1 / 3, 1 / 3, 1 / 3, 0, 0, 0],
    [0, 0, 0, 1 / 3, 1 / 3, 1 / 3],
    [3, 0, -3, 0, 0, 0],
    [0, 0, 0, 3, 0, -3],
    [0, 0, 0, -2, 4, -2],
])


def logarithms(levels: Tensor) -> Tensor:
    return torch.log(levels + 8) - 4.5


def features(logs: Tensor) -> Tensor:
    return (logs.permute(0, 2, 3, 1) @ FEATURES.T).permute(0, 3, 1, 2)


def layer(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False),
                         nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Segmenter(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.stem = layer(len(FEATURES), 16, 2)
        self.down = nn.ModuleList([
            nn.Sequential(layer(16, 24, 2), layer(24, 24)),
            nn.Sequential(layer(24, 48, 2), layer(48, 48)),
            nn.Sequential(layer(48, 64, 2), layer(64, 64), layer(64, 64, dilation=2)),
        ])
        self.narrow = nn.ModuleList([nn.Conv2d(64, 48, 1), nn.Conv2d(48, 24, 1), nn.Conv2d(24, 16, 1)])
        self.up = nn.ModuleList([layer(48, 48), layer(24, 24), layer(16, 16)])
        self.pixels = nn.Conv2d(16, 13, 1)
        self.sun = nn.Conv2d(48, 1, 1)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        skips = []
        x = self.stem(x)
        for down in self.down:
            skips.append(x)
            x = down(x)
        decoded = []
        for narrow, up in zip(self.narrow, self.up):
            x = up(skips.pop() + functional.interpolate(narrow(x), scale_factor=2.0))
            decoded.append(x)
        return self.pixels(x), self.sun(decoded[0])

    def parameters_for_inference(self) -> Tensor:
        """The weights and biases of each convolution in the order of their use, with the normalizations and
        `features` folded in."""
        decoder = [module for pair in zip(self.narrow, self.up) for module in pair]
        encoder = [module for down in self.down for module in down]
        parameters = []
        for module in [self.stem, *encoder, *decoder, self.pixels, self.sun]:
            folded = module if isinstance(module, nn.Conv2d) else fuse_conv_bn_eval(module[0], module[1])
            weight = folded.weight
            if module is self.stem:
                weight = torch.einsum("oiyx,ij->ojyx", weight, FEATURES)
            if weight.abs().max() >= LARGEST_WEIGHT:
                raise ValueError("a weight does not fit the estimator's fixed point")
            parameters += [weight.flatten(), folded.bias]
        return torch.cat(parameters).detach()
