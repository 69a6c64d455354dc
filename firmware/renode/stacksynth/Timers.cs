// The STM32L432's timers.
namespace Antmicro.Renode.Peripherals.Solderless
{
    // TIM2, counting every cycle through 32 bits, with its four comparators.
    internal class StmLongTimer : Block
    {
        public StmLongTimer(Stm32l432 chip) : base(chip, "TIM2", chip.Clocks.Gate(StmClocks.Apb1, 0),
            Control, Mask, Status, Count, Compare, Compare + 4, Compare + 8, Compare + 12)
        {
            clocks = chip.Clocks;
        }

        public override uint Read(uint register) => register == Count ? (uint)Cycles : this[register];

        public override void Write(uint register, uint value)
        {
            if(register is Control or Count)
            {
                Require(register == Control && value == 1 && !Bit(Control, 0), "is modelled as running for ever once started");
                start = Chip.Now;
            }
            this[register] = register == Status ? this[Status] & value : value;
            if(register >= Compare)
            {
                var (channel, now) = ((int)(register - Compare) / 4, Cycles);
                var run = ++runs[channel];
                Chip.At(start + clocks.Nanoseconds(now + unchecked(value - (uint)now)) + 1, () =>
                {
                    this[Status] |= run == runs[channel] ? 2u << channel : 0;
                    UpdateInterrupt();
                });
            }
            UpdateInterrupt();
        }

        private ulong Cycles => Bit(Control, 0) ? (ulong)((Chip.Now - start) * (clocks.Hertz / 1e9)) : 0;

        private void UpdateInterrupt() => Chip.Interrupt(28, (this[Status] & this[Mask]) != 0);

        private const uint Control = 0x00, Mask = 0x0C, Status = 0x10, Count = 0x24, Compare = 0x34;

        private ulong start;
        private readonly int[] runs = new int[4];
        private readonly StmClocks clocks;
    }

    // TIM6 and TIM7: either one pulse with an interrupt, or a steady trigger for the DAC.
    internal class StmBasicTimer : Block
    {
        public StmBasicTimer(Stm32l432 chip, int number, int interrupt) : base(chip, $"TIM{number}", chip.Clocks.Gate(StmClocks.Apb1, number - 2),
            Control, Trigger, Mask, Status, Generate, Prescale, Reload)
        {
            this.chip = chip;
            this.interrupt = interrupt;
            this[Reload] = 0xFFFF;
        }

        public bool IsTriggering => this[Control] == 1 && this[Trigger] == 0x20;

        public double Cycles => (prescale + 1.0) * (this[Reload] + 1);

        public override void Write(uint register, uint value)
        {
            var wasRunning = Bit(Control, 0);
            Require(!wasRunning || register is Control or Status, "is modelled as being set up while it stands");
            this[register] = register == Status ? this[Status] & value : value & 0xFFFF;
            // A new prescaler counts only from the next update.
            if(register == Generate && Bit(Generate, 0))
            {
                (prescale, isAtZero) = (this[Prescale], true);
                this[Status] |= Bit(Control, 2) ? 0u : 1u;
            }
            if(wasRunning != Bit(Control, 0))
            {
                var run = ++runs;
                if(!wasRunning)
                {
                    Start(run);
                }
                chip.Dac.Follow();
            }
            UpdateInterrupt();
        }

        private void Start(int run)
        {
            Require(this[Reload] > 0, "does not count with a reload value of 0");
            Require(isAtZero && prescale == this[Prescale], "is started without an update");
            isAtZero = false;
            if(!Bit(Control, 3))
            {
                Require(this[Mask] == 0, "is modelled with interrupts for one pulse only");
                return;
            }
            Chip.At(Chip.Now + chip.Clocks.Nanoseconds(Cycles), () =>
            {
                if(run == runs)
                {
                    (this[Control], this[Status], isAtZero) = (this[Control] & ~1u, 1, true);
                    UpdateInterrupt();
                }
            });
        }

        private void UpdateInterrupt() => Chip.Interrupt(interrupt, (this[Status] & this[Mask]) != 0);

        private const uint Control = 0x00, Trigger = 0x04, Mask = 0x0C, Status = 0x10, Generate = 0x14, Prescale = 0x28, Reload = 0x2C;

        private bool isAtZero = true;
        private int runs;
        private uint prescale;
        private readonly int interrupt;
        private readonly Stm32l432 chip;
    }
}
