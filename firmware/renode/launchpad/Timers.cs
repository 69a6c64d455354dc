// The TM4C123's timers, PWM generator and converter.
namespace Antmicro.Renode.Peripherals.Solderless
{
    using System;
    using System.Collections.Generic;

    // Timer A and B joined, counting down, once or periodically.
    internal class TivaTimer : Block
    {
        public TivaTimer(Tm4c123 chip, int index, int interrupt) : base(chip, $"TIMER{index}", chip.Clocks.Gate(TivaClocks.Timers, index),
            Cfg, Mode, Control, Mask, Ris, Clear, Load)
        {
            clocks = chip.Clocks;
            this.interrupt = interrupt;
            this[Load] = uint.MaxValue;
        }

        public override void Write(uint register, uint value)
        {
            Require(!Bit(Control, 0) || register is not (Cfg or Mode), "changes its mode while it runs");
            var wasRunning = Bit(Control, 0);
            this[register == Clear ? Ris : register] = register == Clear ? this[Ris] & ~value : value;
            // A new load value is counted from at once.
            if(wasRunning != Bit(Control, 0) || register == Load)
            {
                var run = ++runs;
                if(Bit(Control, 0) && Require(this[Cfg] == 0 && this[Mode] is 1 or 2, "is modelled as a 32-bit down counter only"))
                {
                    Count(run, Chip.Now, 1);
                }
            }
            UpdateInterrupt();
        }

        private void Count(int run, ulong start, ulong lap)
        {
            Chip.At(start + clocks.Nanoseconds(lap * (this[Load] + 1.0)), () =>
            {
                if(run != runs)
                {
                    return;
                }
                this[Ris] |= 1;
                UpdateInterrupt();
                if(this[Mode] == 1)
                {
                    this[Control] &= ~1u;
                }
                else
                {
                    Count(run, start, lap + 1);
                }
            });
        }

        private void UpdateInterrupt() => Chip.Interrupt(interrupt, (this[Ris] & this[Mask]) != 0);

        private const uint Cfg = 0x00, Mode = 0x04, Control = 0x0C, Mask = 0x18, Ris = 0x1C, Clear = 0x24, Load = 0x28;

        private int runs;
        private readonly int interrupt;
        private readonly TivaClocks clocks;
    }

    // Timer A and B joined, counting up through 64 bits.
    internal class TivaWideTimer : Block
    {
        public TivaWideTimer(Tm4c123 chip, int index) : base(chip, $"WTIMER{index}", chip.Clocks.Gate(TivaClocks.WideTimers, index),
            Mode, Control, Low, High)
        {
            clocks = chip.Clocks;
        }

        public override uint Read(uint register)
        {
            var count = Bit(Control, 0) ? (ulong)((Chip.Now - start) * (clocks.Hertz / 1e9)) : 0;
            return register switch { Low => (uint)count, High => (uint)(count >> 32), _ => this[register] };
        }

        public override void Write(uint register, uint value)
        {
            Require(!Bit(Control, 0), "is modelled as running for ever once started");
            this[register] = value;
            Require(!Bit(Control, 0) || this[Mode] == 0x12, "is modelled as a periodic up counter only");
            start = Chip.Now;
        }

        private const uint Mode = 0x04, Control = 0x0C, Low = 0x50, High = 0x54;

        private ulong start;
        private readonly TivaClocks clocks;
    }

    // Generator 3 of module 1, whose output A is M1PWM6.
    internal class TivaPwm : Block
    {
        public TivaPwm(Tm4c123 chip) : base(chip, "PWM1", chip.Clocks.Gate(TivaClocks.Pwm, 1), Enable, Control, Load, Compare, Actions)
        {
            this.chip = chip;
        }

        public override void Write(uint register, uint value)
        {
            this[register] = register is Load or Compare ? value & 0xFFFF : value;
            // The wave is judged once the firmware has finished changing it.
            Chip.At(Chip.Now + 5000, ReportWave);
        }

        private void ReportWave()
        {
            var (onLoad, onCompare) = (Field(Actions, 2, 2), Field(Actions, 6, 2));
            var isOscillating = Bit(Enable, 6) && Bit(Control, 0)
                && Require(!Bit(Control, 1), "is modelled as counting down only")
                && Require(onLoad + onCompare == 5 && this[Compare] < this[Load], "is enabled, but its output never changes")
                && Require(chip.Routes("PF2", 5), "is enabled, but PF2 is not routed to it");
            var period = isOscillating ? (ulong)Math.Round((this[Load] + 1) * 1e9 / chip.Clocks.PwmHertz) : 0;
            if(period != reported)
            {
                Chip.Observe($"wave PF2 {reported = period}");
            }
        }

        private const uint Enable = 0x008, Control = 0x100, Load = 0x110, Compare = 0x118, Actions = 0x120;

        private ulong reported;
        private readonly Tm4c123 chip;
    }

    // Sequencer 3 of ADC0, started by software.
    internal class TivaAdc : Block
    {
        public TivaAdc(Tm4c123 chip) : base(chip, "ADC0", chip.Clocks.Gate(TivaClocks.Adc, 0), Active, Ris, Clear, Start, Channel, Step, Fifo, Rate)
        {
            this.chip = chip;
            this[Rate] = 7;
        }

        // What each pin would convert to.
        public Dictionary<string, uint> Codes { get; } = new();

        // If set, the last bit of every result flickers.
        public Random Noise { get; set; }

        public override void Write(uint register, uint value)
        {
            Require(!Bit(Active, 3) || register is not (Channel or Step), "changes a sequencer that is on");
            this[register == Clear ? Ris : register] = register == Clear ? this[Ris] & ~value : value;
            if(register == Start && Require(value == 8 && Bit(Active, 3) && Bit(Step, 1), "is started without a whole, enabled sequence 3"))
            {
                var code = Sample() ^ (uint)(Noise?.Next(2) ?? 0);
                Chip.At(Chip.Now + (8000u >> (int)Field(Rate, 1, 2)), () =>
                {
                    this[Fifo] = code;
                    this[Ris] |= Bit(Step, 2) ? 8u : 0;
                });
            }
        }

        private uint Sample()
        {
            if(Bit(Step, 3))
            {
                return RoomTemperature;
            }
            var pin = this[Channel] < Pins.Length ? Pins[this[Channel]] : null;
            return Require(pin != null && chip.IsAnalogue(pin), $"converts AIN{this[Channel]}, whose pin is not analogue") ? Codes.GetValueOrDefault(pin) : 0;
        }

        private const uint Active = 0x00, Ris = 0x04, Clear = 0x0C, Start = 0x28, Channel = 0xA0, Step = 0xA4, Fifo = 0xA8, Rate = 0xFC4;
        private const uint RoomTemperature = 2027;
        private static readonly string[] Pins = { "PE3", "PE2", "PE1", "PE0", "PD3", "PD2", "PD1", "PD0", "PE5", "PE4", "PB4", "PB5" };

        private readonly Tm4c123 chip;
    }
}
