// The STM32L432's bxCAN, and the bus between the machines of one Renode. Frames take their turns in
// the order in which they are asked for: they neither arbitrate nor collide.
namespace Antmicro.Renode.Peripherals.Solderless
{
    using System;
    using System.Collections.Generic;
    using System.Linq;

    internal class StmCan : Block
    {
        public StmCan(Stm32l432 chip) : base(chip, "CAN1", chip.Clocks.Gate(StmClocks.Apb1, 25),
            Words(Mailboxes, 12).Concat(Words(Oldest, 4)).Concat(Words(Banks, 28))
                .Concat(new[] { Control, Status, Sending, Fifo, Mask, Errors, Timing, Filters, Wide, Active }).ToArray())
        {
            this.chip = chip;
            (this[Control], this[Filters]) = (0x00010002, 0x2A1C0E01);
            Nodes.Add(this);
        }

        // From a node that is not emulated.
        public void SendForeign(uint id, byte[] data)
        {
            var bytes = data.Concat(new byte[8]).ToArray();
            Broadcast(new[] { id << 21, (uint)data.Length, BitConverter.ToUInt32(bytes, 0), BitConverter.ToUInt32(bytes, 4) }, Nodes);
        }

        public override uint Read(uint register) => register switch
        {
            Status => Field(Control, 0, 2) == 3 ? 2 : Field(Control, 0, 2),
            Sending => this[Sending] | (uint)Enumerable.Range(0, 3).Sum(mailbox => IsWaiting(mailbox) ? 0 : 1 << 26 + mailbox),
            Fifo => this[Fifo] | (uint)received.Count,
            Errors => this[Errors] | transmitErrors << 16,
            >= Oldest and < Filters => Require(received.Count > 0, "has its empty FIFO read") ? received[0][(register - Oldest) / 4] : 0,
            _ => this[register],
        };

        public override void Write(uint register, uint value)
        {
            Require(register != Timing || Read(Status) == 1, "has its timing set outside initialisation");
            Require(register is not (Wide or >= Banks) || Bit(Filters, 0), "has its filters set while they are in use");
            Require(register is < Mailboxes or >= Oldest || !IsWaiting((int)(register - Mailboxes) / 16), "has a full mailbox written");
            switch(register)
            {
            case Control when (value & 0x8000) != 0:
                this[Control] = 0x00010002;
                break;
            case Sending:
                for(var mailbox = 0; mailbox < 3; mailbox++)
                {
                    this[Sending] &= (value >> 8 * mailbox & 1) == 1 ? ~(15u << 8 * mailbox) : ~0u;
                    if((value >> 8 * mailbox & 0x80) != 0 && IsWaiting(mailbox))
                    {
                        Abort(mailbox);
                    }
                }
                break;
            case Fifo:
                this[Fifo] &= ~value;
                received.RemoveRange(0, (value & 0x20) == 0 ? 0 : Math.Min(1, received.Count));
                break;
            default:
                this[register] = value;
                break;
            }
            if(IsRunning && !isListening)
            {
                isListening = true;
                Listen();
            }
            Proceed();
        }

        private static IEnumerable<uint> Words(uint first, int count) => Enumerable.Range(0, count).Select(word => first + 4 * (uint)word);

        private static uint Header(int mailbox) => Mailboxes + 16 * (uint)mailbox;

        private bool IsRunning => Field(Control, 0, 2) == 0;

        private bool IsOnBus => IsRunning && Field(Timing, 30, 2) == 0;

        private bool IsWaiting(int mailbox) => Bit(Header(mailbox), 0);

        // Machines take turns to run, so each looks for frames by its own clock, more often than they can come.
        private void Listen()
        {
            while(inbox.TryDequeue(out var frame))
            {
                var words = frame.words;
                Chip.At(frame.end, () => Receive(words));
            }
            Chip.At(Chip.Now + 25 * BitTime, Listen);
        }

        // Returns when the frame ends.
        private ulong Broadcast(uint[] words, IEnumerable<StmCan> hearers)
        {
            busFreeAt = Math.Max(Chip.Now, busFreeAt) + Duration(words);
            foreach(var node in hearers.Where(node => node.IsOnBus))
            {
                node.inbox.Enqueue((busFreeAt, words));
            }
            return busFreeAt;
        }

        private static ulong Duration(uint[] words) => (47 + 8 * Math.Min(words[1] & 15, 8)) * BitTime;

        private void Proceed()
        {
            var waiting = Enumerable.Range(0, 3).Where(IsWaiting).OrderBy(mailbox => this[Header(mailbox)]).ToList();
            if(IsRunning && onTheWire == null && waiting.Count > 0)
            {
                Send(waiting[0]);
            }
            Chip.Interrupt(19, Bit(Mask, 0) && (this[Sending] & 0x010101) != 0);
            Chip.Interrupt(20, Bit(Mask, 1) && received.Count > 0 || Bit(Mask, 3) && Bit(Fifo, 4));
        }

        private void Send(int mailbox)
        {
            CheckWiring();
            var words = Words(Header(mailbox), 4).Select(register => this[register]).ToArray();
            words[0] &= ~1u;
            var others = Nodes.Where(node => node != this && node.IsOnBus).ToList();
            var isLoopback = !IsOnBus;
            (onTheWire, isAborting) = (mailbox, false);
            Chip.At(isLoopback ? Chip.Now + Duration(words) : Broadcast(words, others), () =>
            {
                var isHeard = isLoopback || others.Count > 0;
                // Silence does not count against a node that is already passive.
                transmitErrors = isHeard ? Math.Max(transmitErrors, 1) - 1 : transmitErrors < 128 ? transmitErrors + 8 : transmitErrors;
                (this[Errors], onTheWire) = (isHeard ? 0 : 0x30u, null);
                if(isHeard || isAborting || Bit(Control, 4))
                {
                    Finish(mailbox, isHeard ? 3u : 9u);
                }
                if(isLoopback)
                {
                    Receive(words);
                }
                Proceed();
            });
        }

        private void Abort(int mailbox)
        {
            isAborting |= onTheWire == mailbox;
            if(onTheWire != mailbox)
            {
                Finish(mailbox, 1);
            }
        }

        private void Finish(int mailbox, uint flags)
        {
            this[Header(mailbox)] &= ~1u;
            this[Sending] = this[Sending] & ~(15u << 8 * mailbox) | flags << 8 * mailbox;
        }

        private void Receive(uint[] words)
        {
            CheckWiring();
            Require((this[Active] & ~this[Wide]) == 0, "is modelled with 32-bit filters only");
            bool Passes(int bank) => Bit(Active, bank) && ((words[0] ^ this[Banks + 8 * (uint)bank]) & this[Banks + 8 * (uint)bank + 4]) == 0;
            if(Bit(Filters, 0) || !Enumerable.Range(0, 14).Any(Passes))
            {
                return;
            }
            // The newest frame replaces the one before it.
            if(received.Count == 3)
            {
                received.RemoveAt(2);
                this[Fifo] |= 0x10;
            }
            received.Add(words);
            Proceed();
        }

        private void CheckWiring()
        {
            var bitTime = chip.Clocks.Nanoseconds((Field(Timing, 0, 10) + 1) * (Field(Timing, 16, 4) + Field(Timing, 20, 3) + 3));
            Require(bitTime == BitTime, "does not run at 125 kbit/s");
            Require(Field(Timing, 30, 2) is 0 or 3, "is modelled as on the bus, or in silent loopback");
            Require(chip.Pin("PA11").Routes(9) && chip.Pin("PA12").Routes(9), "is used, but PA11 and PA12 are not both routed to it");
        }

        private const uint Control = 0x00, Status = 0x04, Sending = 0x08, Fifo = 0x0C, Mask = 0x14, Errors = 0x18, Timing = 0x1C,
            Mailboxes = 0x180, Oldest = 0x1B0, Filters = 0x200, Wide = 0x20C, Active = 0x21C, Banks = 0x240;
        private const ulong BitTime = 8000;
        private static readonly List<StmCan> Nodes = new();
        private static ulong busFreeAt;

        private bool isListening, isAborting;
        private int? onTheWire;
        private uint transmitErrors;
        private readonly List<uint[]> received = new();
        private readonly Queue<(ulong end, uint[] words)> inbox = new();
        private readonly Stm32l432 chip;
    }
}
