// The STM32L432's ADC and DAC.
namespace Antmicro.Renode.Peripherals.Solderless
{
    using System;
    using System.Collections.Generic;
    using System.Text;

    // Single conversions of 12 bits, started by software.
    internal class StmAdc : Block
    {
        public StmAdc(Stm32l432 chip) : base(chip, "ADC1", chip.Clocks.Gate(StmClocks.Ahb2, 13), Status, Control, SampleTimes, Sequence, Data, Common)
        {
            this.chip = chip;
            this[Control] = DeepSleep;
        }

        // What each pin would convert to.
        public Dictionary<string, uint> Codes { get; } = new();

        // If set, the last bit of every result flickers.
        public Random Noise { get; set; }

        public override uint Read(uint register)
        {
            if(register == Control && Chip.Now >= busyUntil)
            {
                this[Control] &= ~(Calibrate | Start);
            }
            return this[register];
        }

        public override void Write(uint register, uint value)
        {
            var before = Read(Control);
            Require((before & (Calibrate | Start)) == 0, "is written while it is busy");
            Require(register != Common || (before & Enable) == 0, "has its clock changed while it is on");
            this[register] = register == Status ? this[Status] & ~value : value;
            var raised = register == Control ? value & ~before : 0;
            if((raised & Regulator) != 0 && Require(((before | value) & DeepSleep) == 0, "starts its regulator in deep sleep"))
            {
                readyAt = Chip.Now + RegulatorStartUp;
            }
            if((raised & (Calibrate | Enable)) != 0)
            {
                Require(Field(Common, 16, 2) != 0, "has no clock");
                Require(Chip.Now >= readyAt, "is used before it is ready");
            }
            if((raised & Calibrate) != 0 && Require((value & Enable) == 0, "is calibrated while it is on"))
            {
                (busyUntil, readyAt, isCalibrated) = (After(116), After(120), true);
            }
            this[Status] |= raised & Enable;
            if((raised & Start) != 0 && Require((before & Enable) != 0 && isCalibrated, "converts before it is calibrated and on"))
            {
                Convert((int)Field(Sequence, 6, 5));
            }
        }

        private void Convert(int channel)
        {
            var pin = $"PA{channel - 5}";
            if(Require(Field(Sequence, 0, 4) == 0 && channel is >= 5 and <= 9 && chip.Pin(pin).IsAnalogue, $"converts IN{channel}, whose pin is not analogue"))
            {
                this[Data] = Codes.GetValueOrDefault(pin) ^ (uint)(Noise?.Next(2) ?? 0);
                busyUntil = After(Sampling[Field(SampleTimes, 3 * channel, 3)] + 12.5);
            }
        }

        private ulong After(double ticks) => Chip.Now + chip.Clocks.Nanoseconds(ticks * (1 << (int)Field(Common, 16, 2)) / 2);

        private const uint Status = 0x00, Control = 0x08, SampleTimes = 0x14, Sequence = 0x30, Data = 0x40, Common = 0x308;
        private const uint Enable = 1, Start = 4, Regulator = 1 << 28, DeepSleep = 1 << 29, Calibrate = 1u << 31;
        private const ulong RegulatorStartUp = 20000;
        private static readonly double[] Sampling = { 2.5, 6.5, 12.5, 24.5, 47.5, 92.5, 247.5, 640.5 };

        private bool isCalibrated;
        private ulong busyUntil, readyAt = ulong.MaxValue;
        private readonly Stm32l432 chip;
    }

    // Both channels together, written directly or fed by DMA on TIM6's trigger.
    internal class StmDac : Block
    {
        public StmDac(Stm32l432 chip) : base(chip, "DAC1", chip.Clocks.Gate(StmClocks.Apb1, 29), Control, Both)
        {
            this.chip = chip;
        }

        public override void Write(uint register, uint value)
        {
            this[register] = value;
            Require(this[Control] is 0 or Direct or Streaming, "is modelled with both channels alike, and TIM6 as their trigger");
            Require(this[Control] == 0 || chip.Pin("PA4").IsAnalogue && chip.Pin("PA5").IsAnalogue, "is on, but PA4 and PA5 are not both analogue");
            if(this[Control] == Direct)
            {
                Chip.Observe($"dac 0 {this[Both] & Bits:X8}");
            }
            Follow();
        }

        public void Follow()
        {
            if(isStreaming != (this[Control] == Streaming && chip.SampleClock.IsTriggering))
            {
                isStreaming = !isStreaming;
                Stream(++runs, Chip.Now, 0);
            }
        }

        // An event for each sample would be slow. Fetching a few early only makes deadlines stricter.
        private void Stream(int run, ulong start, ulong done)
        {
            if(!isStreaming || !chip.Dma.Serves(Channel, 6, 0x40007400 + Both, 4)
                || !Require(chip.Dma.Remaining(Channel) % Batch == 0, $"is modelled for multiples of {Batch} samples"))
            {
                return;
            }
            ulong Trigger(ulong count) => start + chip.Clocks.Nanoseconds(count * chip.SampleClock.Cycles);
            var bytes = chip.Dma.Peek(Channel, Batch);
            Chip.At(Trigger(done + Batch), () =>
            {
                if(run != runs)
                {
                    return;
                }
                // A trigger puts out the value that is held, and only then asks for the next.
                var levels = new StringBuilder();
                for(var sample = 0; sample < Batch; sample++)
                {
                    levels.Append($"{this[Both] & Bits:X8}");
                    this[Both] = BitConverter.ToUInt32(bytes, 4 * sample);
                }
                Chip.ObserveAt(Trigger(done + 1), $"dac {chip.Clocks.Nanoseconds(chip.SampleClock.Cycles)} {levels}");
                chip.Dma.Advance(Channel, Batch);
                Stream(run, start, done + Batch);
            });
        }

        private const uint Control = 0x00, Both = 0x20, Direct = 0x00010001, Streaming = 0x00051005, Bits = 0x0FFF0FFF, Batch = 16;
        private const int Channel = 3;

        private bool isStreaming;
        private int runs;
        private readonly Stm32l432 chip;
    }
}
